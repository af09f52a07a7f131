"""A vault's settings file, `.pmm-desktop.toml`: pockets (categories of files), projects and the user's corrections."""

import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from pmm_desktop.problems import PmmError
from pmm_desktop.text.decoding import to_text

FILE_NAME = ".pmm-desktop.toml"
FORMAT_VERSION = 1
Name = Annotated[str, Meta(pattern=r"\S")]
Color = Annotated[str, Meta(pattern=r"^(#[0-9A-Fa-f]{3}|#[0-9A-Fa-f]{6})?$")]
KindName = Annotated[str, Meta(pattern=r"(?i)^(project|person|tool|topic)?$")]


class Pocket(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: Name
    color: Color = ""
    patterns: tuple[str, ...] = ()


class Project(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    name: Name
    color: Color = ""
    keywords: tuple[str, ...] = ()


class Emerging(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    min_days: Annotated[int, Meta(ge=1)] = 3
    dismissed: tuple[str, ...] = ()


class Correction(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The user's correction to a subject: a person, project, tool or topic that the app found in the notes.

    It applies to every subject that is called `name` or one of `aliases`.
    """

    name: Name
    aliases: tuple[str, ...] = ()
    #: Empty leaves the kind as it was found.
    kind: KindName = ""
    dismissed: bool = False
    #: One line on what the subject is. It is shown in place of a quotation from the notes.
    description: str = ""


class Settings(Struct, frozen=True):
    pockets: tuple[Pocket, ...] = ()
    projects: tuple[Project, ...] = ()
    emerging: Emerging = Emerging()
    subjects: tuple[Correction, ...] = ()


def read_settings(root: Path) -> Settings:
    return decode_settings(settings_text(root))


def settings_text(root: Path) -> str:
    path = root / FILE_NAME
    if path.is_symlink() or (path.exists() and not path.is_file()):
        raise PmmError(f"{FILE_NAME} is a link or a folder, so it is neither read nor written.")
    try:
        return to_text(path.read_bytes())
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise PmmError(f"{FILE_NAME} can't be read: {error.strerror}.") from error


def decode_settings(text: str) -> Settings:
    advice = "Until it is mended the defaults apply, and it is left as it is."
    try:
        values = tomllib.loads(text)
        if isinstance(version := values.get("version"), int) and version > FORMAT_VERSION:
            raise PmmError(f"{FILE_NAME} was written by a newer PMM Desktop, and is left as it is.")
        for key in values.keys() - set(Settings.__struct_fields__):
            for meant in get_close_matches(key.lower(), Settings.__struct_fields__, n=1, cutoff=0.8):
                raise msgspec.ValidationError(f"unknown field `{key}`; it should be {meant}")
        return msgspec.convert(values, Settings)
    except tomllib.TOMLDecodeError as error:
        reason = str(error).replace("end of document", f"line {len(text.splitlines())}")
        raise PmmError(f"{FILE_NAME}: {reason}. {advice}") from error
    except msgspec.ValidationError as error:
        raise PmmError(f"{FILE_NAME}: {explain(error)} (at line {_line_of(error, text)}). {advice}") from error


def explain(error: msgspec.ValidationError) -> str:
    if str(error).endswith(".color`"):
        return "a color is written like #60a5fa"
    if str(error).endswith(".kind`"):
        return "a kind is project, person, tool or topic"
    return "a name can't be empty" if "regex" in str(error) else str(error).replace(" - at `$.", " in `")


def _line_of(error: msgspec.ValidationError, text: str) -> int:
    """Return the line of the TOML text that an error's path, such as `$.pockets[1].color`, most nearly points at."""
    reason, _, path = str(error).partition(" - at ")
    keys, at = " ".join([path, *re.findall(r"unknown field `(.*)`", reason)]), 0
    for key, index in re.findall(r"(\w+)(?:\[(\d+)\])?", keys):
        found = list(re.compile(rf"(?m)^[ \t\[]*{key}\b").finditer(text, at))
        if found:
            at = found[min(int(index or 0), len(found) - 1) if "[" in found[0][0] else 0].start()
    return text.count("\n", 0, at) + 1
