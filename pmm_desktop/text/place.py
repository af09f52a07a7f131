"""What a link can lead to."""

from msgspec import Struct


class Place(Struct, frozen=True):
    path: str
    #: 0 is the file as a whole.
    line: int = 0
    #: A commit or snapshot; empty for the file on disk.
    revision: str = ""
    #: The text of the entry meant, which finds it again in a revision where it is on another line.
    text: str = ""


class NodeName(Struct, frozen=True):
    id: str


class SubjectName(Struct, frozen=True):
    """Its name, an alias or its id."""

    name: str


class WebAddress(Struct, frozen=True):
    url: str


Target = Place | NodeName | WebAddress


class Reference(Struct, frozen=True):
    title: str
    detail: str
    target: Target
