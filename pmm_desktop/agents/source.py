"""A source is a file that an agent is given or may open, wherever it lies."""

from enum import StrEnum

from msgspec import Struct


class Loads(StrEnum):
    """When an agent is given a file, or a line of one."""

    START = "start"
    ON_DEMAND = "on-demand"
    NEVER = "never"

    @property
    def words(self) -> str:
        return {Loads.START: "Always given", Loads.ON_DEMAND: "Given on demand", Loads.NEVER: "Never given"}[self]


class Source(Struct, frozen=True):
    #: The file's absolute path, as the agent names it. It may be a symbolic link.
    location: str
    loads: Loads
    #: Why, in a few words for the user: "Yours, in every project".
    reason: str
    #: The path from the vault's root, which may begin with `..`. Empty if the app only measures the file.
    path: str = ""
    #: Whether other projects are given this file too.
    is_shared: bool = False
    #: The `location` of the file that imports this one or orders it read, and the line that does.
    importer: str = ""
    import_line: int = 0
    #: For a skill, its name and description. The agent is given only these at the start.
    listing: str = ""
    #: A sentence for the Inbox, if the file is surely meant to load and never does.
    fault: str = ""
