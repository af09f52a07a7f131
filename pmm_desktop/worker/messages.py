"""Every message between a window and its worker. They travel pickled, each after its length."""

import pickle
import struct
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import Any

from msgspec import Struct

from pmm_desktop.problems import Problem, Progress
from pmm_desktop.scene.shapes import View

LENGTH = struct.Struct("<Q")
#: The argument that makes the packaged program act as the worker.
WORKER_FLAG = "--worker"


class Timing(Enum):
    #: As soon as the files are read, even while history is still loading.
    SOON = auto()
    LOADED = auto()
    #: It writes something, so loading stops for it and starts again afterwards.
    WRITES = auto()
    #: On a thread of its own, with no workspace: it waits for the network.
    ASIDE = auto()


class Open(Struct, frozen=True):
    root: Path
    view: View


class Show(Struct, frozen=True):
    view: View


class Refresh(Struct, frozen=True):
    afresh: bool = False


class Cancel(Struct, frozen=True):
    pass


class KeepPositions(Struct, frozen=True):
    key: str
    data: bytes


class Call(Struct, frozen=True):
    channel: str
    timing: Timing
    function: Callable[..., Any]
    arguments: tuple[Any, ...]


class Reply(Struct, frozen=True):
    channel: str
    value: Any = None
    error: str = ""


class SceneData(Struct, frozen=True):
    key: str
    data: bytes
    #: Empty if the window has had them already.
    positions: bytes
    #: Labels by id.
    projects: dict[str, str]


class Status(Struct, frozen=True):
    #: Rises each time that loading ends with something new; 0 until the first time.
    version: int = 0
    steps: int = 0
    #: "commit" or "snapshot".
    step_name: str = ""
    #: The id of the last of them.
    newest: str = ""
    problems: list[Problem] = []
    #: Why the vault can't be shown as it is now.
    failure: str = ""


class Crash(Struct, frozen=True):
    details: str


Request = Open | Show | Refresh | Cancel | KeepPositions | Call
Report = Reply | SceneData | Status | Progress | Crash


def packed(message: Request | Report) -> bytes:
    data = pickle.dumps(message)
    return LENGTH.pack(len(data)) + data
