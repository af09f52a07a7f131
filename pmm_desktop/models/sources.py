"""The sources of a model's files: Hugging Face, or a folder."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from pmm_desktop.models.catalog import DOWNLOADING
from pmm_desktop.problems import PmmError, Progress

# Without this, the requests of huggingface_hub describe this computer. The library reads the variable on import.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
import httpx2
import huggingface_hub as hub
from huggingface_hub.constants import HF_HUB_DOWNLOAD_TIMEOUT, HF_HUB_ETAG_TIMEOUT
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled

#: Timeouts in seconds. The library's usual environment variables can raise them, as a slow mirror may need.
_METADATA_TIMEOUT = max(30, HF_HUB_ETAG_TIMEOUT)
_DOWNLOAD_TIMEOUT = max(30, HF_HUB_DOWNLOAD_TIMEOUT)
_MEGABYTE = 10**6
_NOT_PUBLIC_STATUSES = (401, 403, 404)
_SHA256_LENGTH = 64


class ModelSource(Protocol):
    name: str

    def present(self, files: list[str]) -> list[str]:
        """Return the names in `files` that this source has, in the same order."""

    def fetch(self, files: dict[str, Path]) -> Iterator[Progress]:
        """Copy each named file from this source to the path that `files` maps it to."""


class FolderSource:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = path.resolve().name

    def present(self, files: list[str]) -> list[str]:
        if not self._path.is_dir():
            raise PmmError(f"{self._path} is not a folder")
        return [file for file in files if (self._path / file).is_file()]

    def fetch(self, files: dict[str, Path]) -> Iterator[Progress]:
        for file, place in files.items():
            yield Progress("Copying")
            shutil.copyfile(self._path / file, place)


class HubSource:
    """A public model on Hugging Face. No access token is ever sent."""

    def __init__(self, name: str) -> None:
        self.name = name

    def present(self, files: list[str]) -> list[str]:
        with _explaining_failures():
            listed = hub.model_info(self.name, timeout=_METADATA_TIMEOUT, token=False).siblings or []
        return [file for file in files if file in {sibling.rfilename for sibling in listed}]

    def fetch(self, files: dict[str, Path]) -> Iterator[Progress]:
        with _explaining_failures():
            found = {
                place: hub.get_hf_file_metadata(hub.hf_hub_url(self.name, file), token=False, timeout=_METADATA_TIMEOUT)
                for file, place in files.items()
            }
            done, total = 0, sum(metadata.size or 0 for metadata in found.values())
            for place, metadata in found.items():
                for size in _download(metadata, place):
                    done += size
                    yield Progress(DOWNLOADING, round(done / _MEGABYTE), round(total / _MEGABYTE))


def _download(metadata: hub.HfFileMetadata, place: Path) -> Iterator[int]:
    # The library's `hf_hub_download` reports no progress to us, can't be cancelled, and keeps a second copy.
    checksum, request = hashlib.sha256(), hub.get_session().stream("GET", metadata.location, timeout=_DOWNLOAD_TIMEOUT)
    with request as response, place.open("wb") as file:
        hub.hf_raise_for_status(response)
        for piece in response.iter_bytes():
            checksum.update(piece)
            yield file.write(piece)
    if place.stat().st_size < (metadata.size or 0):
        raise PmmError("the download was cut short. Try again")
    # The ETag of a large file is its SHA-256 checksum.
    if len(metadata.etag or "") == _SHA256_LENGTH and metadata.etag != checksum.hexdigest():
        raise PmmError("the download is damaged. Try again")


@contextmanager
def _explaining_failures() -> Iterator[None]:
    try:
        yield
    except HFValidationError as error:
        raise PmmError("a name on Hugging Face has the form publisher/model") from error
    except HfHubHTTPError as error:
        status = error.response.status_code
        cause = "has no public model of that name" if status in _NOT_PUBLIC_STATUSES else "has failed. Try again later"
        raise PmmError(f"Hugging Face answers with HTTP {status}, and {cause}") from error
    except (httpx2.RemoteProtocolError, httpx2.ReadError, httpx2.ReadTimeout) as error:
        raise PmmError("the download was cut short. Try again") from error
    except (httpx2.HTTPError, OfflineModeIsEnabled) as error:
        raise PmmError(f"Hugging Face can't be reached ({error})") from error
    except (ValueError, KeyError, TypeError) as error:
        raise PmmError("something other than Hugging Face has answered, such as a network's login page") from error
