"""A source is a file that an agent is given or may open, wherever it lies."""

import re
from enum import StrEnum

from msgspec import Struct

from pmm_desktop.agents.limits import Cap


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
    #: The file's path in the vault: relative for one of the vault's own notes, and absolute for any other file.
    #: Empty if the app only measures the file.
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
    #: For an import that is miswritten: how it is written, and how it should be.
    correction: tuple[str, str] | None = None
    #: The limit on this file, if it is not one of those in the agent's load profile.
    cap: Cap | None = None
    #: For a rule that loads with certain files, the globs that name them.
    globs: tuple[str, ...] = ()
    #: For a file that is only measured, its estimated tokens.
    tokens: int = 0
    #: Whether the file is only measured because of where it lies, so that the user may add it.
    can_be_added: bool = False
    #: The root of the vault that records and reports the file, if that is not this vault.
    keeper: str = ""
    #: Whether the agent is not given the file, but a loaded file tells it to read this one at each start.
    is_ordered: bool = False


class Place(Struct, frozen=True):
    """A folder in which an agent's files come and go. They stay in the vault's history after they are deleted."""

    #: An absolute path that ends with a slash.
    folder: str
    #: A regex for the paths of those files inside the folder.
    pattern: str
    #: Whether such a file is given at the start.
    is_loaded: bool = False
    #: See `Source.keeper`.
    keeper: str = ""

    def holds(self, path: str) -> bool:
        return path.startswith(self.folder) and bool(re.fullmatch(self.pattern, path[len(self.folder) :]))
