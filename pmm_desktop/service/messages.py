"""The messages between a window and its worker process. Each is sent as its length and then its pickle."""

import pickle
import struct
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from pmm_desktop.graph.scene.shapes import SceneUpdate
from pmm_desktop.graph.scene.views import AnyView
from pmm_desktop.history.sessions.model import TranscriptStatus
from pmm_desktop.problems import Problem, Progress
from pmm_desktop.search.hits import Answer
from pmm_desktop.service.calls import Call
from pmm_desktop.service.jobs.job import Job
from pmm_desktop.storage.preferences import Endpoint

_LENGTH = struct.Struct("<Q")
#: The argument that makes the packaged program act as the worker.
WORKER_FLAG = "--worker"
UNEXPECTED = "Something unexpected went wrong."


class Open(Struct, frozen=True):
    root: Path
    view: AnyView
    #: Whether the user came from elsewhere in the window. If so, the last saved graph is shown while the vault loads.
    is_switch: bool = False


class Install(Struct, frozen=True):
    """A request for a new worker process to install an embedding model and exit, without opening a vault."""

    #: A name on Hugging Face, or a folder.
    source: str | Path


class RunJob(Struct, frozen=True):
    """A request for a new worker process to put a job's questions to a model, store its proposal and exit."""

    root: Path
    job: Job
    endpoint: Endpoint


class Show(Struct, frozen=True):
    view: AnyView


class Refresh(Struct, frozen=True):
    afresh: bool = False


class Cancel(Struct, frozen=True):
    pass


class Drawn(Struct, frozen=True):
    """Tells the worker that the window's web page has drawn the graph for the first time."""


class KeepPositions(Struct, frozen=True):
    key: str
    data: bytes


class Ask(Struct, frozen=True):
    """A request to run a function on the open vault. The worker holds it until the data that it needs is loaded."""

    channel: str
    call: Call[object]
    #: Whether the call writes. If so, loading pauses for it, and it is made even if the window has closed.
    writes: bool = False


class Errand(Struct, frozen=True):
    """A request to open a vault just to run one call. One worker process can run many such requests in turn."""

    root: Path
    call: Call[object]
    transcripts: Path | None = None
    #: Whether the errand can wait. If so, the worker lowers its own priority permanently.
    is_chore: bool = False
    #: Whether to refuse the errand if the user has hidden or removed the vault by the time that it runs.
    skips_hidden: bool = False
    #: Whether the call writes. If so, it is made even if the window has closed.
    writes: bool = False


class Removal(Struct, frozen=True):
    """A request for a worker to erase all that the app stores about a vault."""

    root: Path


class Narrate(Struct, frozen=True):
    """A request to have a language model write an answer from search results. The worker runs it in another thread."""

    channel: str
    question: str
    answer: Answer
    endpoint: Endpoint


class Reply(Struct, frozen=True):
    channel: str
    value: Any = None
    error: str = ""


class Status(Struct, frozen=True):
    #: Rises each time that loading ends with something new; 0 until the first time.
    version: int = 0
    steps: int = 0
    #: "commit", "snapshot" or, where transcripts give some, "version".
    step_name: str = ""
    #: The id of the last step.
    newest: str = ""
    problems: list[Problem] = []
    transcripts: TranscriptStatus = TranscriptStatus()
    #: Why the vault can't be shown as it is now.
    failure: str = ""


class Identity(Struct, frozen=True):
    """A vault's name and agent, which the worker reports long before loading ends."""

    name: str = ""
    agent: str = ""
    #: The name of the agent that the vault's files point to, whichever agent the user has chosen.
    recognised: str = ""


class BackgroundState(Struct, frozen=True):
    """How far the worker's idle-time work has come: updating the vault's subjects, then running the health checks."""

    #: Changes whenever the subjects have been found again.
    subjects: str = ""
    #: The version of the vault for which all of that work is done.
    version: int = 0


class Checked(Struct, frozen=True):
    """The Inbox may have changed: the checks have run on a save, or a proposal has come."""


class Encoding(Struct, frozen=True):
    """A progress report on computing the files' embeddings for semantic search. The counts are 0 when it is over."""

    done: int = 0
    total: int = 0
    #: Why the model can't be used.
    problem: str = ""
    #: Once there is nothing to do, the stamp of the model installation that the files were encoded with.
    installation: int = 0


class Installed(Struct, frozen=True):
    #: Why the model was not installed. Empty on success.
    problem: str = ""


class JobDone(Struct, frozen=True):
    #: A sentence on the outcome.
    message: str
    #: The id of the proposal. Empty if none was made.
    proposal: str = ""


class Crash(Struct, frozen=True):
    details: str


Request = Open | Install | RunJob | Errand | Removal | Show | Refresh | Cancel | Drawn | KeepPositions | Ask | Narrate
_OfTheVault = SceneUpdate | Identity | BackgroundState | Checked | Encoding | Status
Report = Reply | _OfTheVault | Installed | JobDone | Progress | Crash


def must_be_finished(request: Request) -> bool:
    """Whether a request writes or erases data, so that the worker must finish the request before exiting."""
    return isinstance(request, KeepPositions | Removal) or (isinstance(request, Ask | Errand) and request.writes)


def packed(message: Request | Report) -> bytes:
    data = pickle.dumps(message)
    return _LENGTH.pack(len(data)) + data


def read_message(stream: IO[bytes]) -> Any:  # noqa: ANN401 - each end knows what the other sends.
    """Read and unpickle the next message. Return None if the other process has closed the stream."""
    if len(header := stream.read(_LENGTH.size)) < _LENGTH.size:
        return None
    (length,) = _LENGTH.unpack(header)
    return pickle.loads(data) if len(data := stream.read(length)) == length else None
