"""Pockets: the groups into which the attention map sorts files, by patterns on their paths."""

import re
from collections.abc import Iterable
from fnmatch import translate

from msgspec import Struct

from pmm_desktop.agents import IDENTITY_FILES, TOOL_FOLDERS
from pmm_desktop.files.settings import Pocket
from pmm_desktop.text.tokens import UNBROKEN_WORD
from pmm_desktop.text.words import fold

_INFRASTRUCTURE = ("tools/", "workflows/", "prompts/", "scripts/", *TOOL_FOLDERS)
#: The pocket of the files that no other claims.
UNCLAIMED = "general"
DEFAULT_POCKETS = {
    "core": Pocket("Core Identity", "#c8a84b", IDENTITY_FILES),
    "memory": Pocket("Memory", "#a78bfa", ("memory/",)),
    "publishing": Pocket("Publishing", "#22c55e", ("drafts/", "articles/", "PublishingPipeline/")),
    "infrastructure": Pocket("Infrastructure", "#60a5fa", _INFRASTRUCTURE),
    "skills": Pocket("Skills", "#fb923c", ("skills/",)),
    UNCLAIMED: Pocket("General", "#8b95a5", ("*",)),
}
#: Colours for groups that the user gave none. Colours unlike those of the default pockets come first.
PALETTE = (
    "#ec4899", "#67e8f9", "#ef4444", "#e879f9", "#34d399", "#d4a373", "#fbbf24",
    "#f0f6ff", "#60a5fa", "#a78bfa", "#fb923c", "#22c55e", "#c8a84b",
)  # fmt: skip


class Group(Struct, frozen=True):
    """The id, label and colour with which the attention map shows a project or a pocket (a category of files)."""

    id: str
    label: str
    color: str


def slug(name: str) -> str:
    return "-".join(re.findall(f"{UNBROKEN_WORD.pattern}[+#]*", fold(name))) or name.strip()


def matcher(patterns: Iterable[str]) -> re.Pattern[str]:
    """Compile path globs into one case-insensitive regex. `*` also matches "/", and a folder matches all its files."""
    globs = []
    for written in filter(None, (pattern.strip().replace("\\", "/") for pattern in patterns)):
        glob = written.removeprefix("./").strip("/")
        globs += [glob, f"{glob}/*", glob.replace("**/", "")]
    return re.compile("|".join(map(translate, globs)) or "(?!)", re.IGNORECASE)


class Pockets:
    """Assigns each file to a pocket (a category of files), by glob patterns on its path.

    The user's pockets are tried first, newest first, and then the built-in pockets. If the user gives a pocket a
    built-in pocket's name, it replaces the built-in pocket and is tried in that position.
    """

    def __init__(self, own: Iterable[Pocket]) -> None:
        default_ids = {slug(pocket.name): key for key, pocket in DEFAULT_POCKETS.items()}
        pockets, added = dict(DEFAULT_POCKETS), dict[str, Pocket]()
        for index, pocket in enumerate(own):
            key = default_ids.get(slug(pocket.name), slug(pocket.name))
            color = pocket.color or (pockets[key].color if key in pockets else PALETTE[index % len(PALETTE)])
            (pockets if key in pockets else added)[key] = Pocket(pocket.name, color, pocket.patterns)
        self.groups = [Group(key, pocket.name, pocket.color) for key, pocket in (pockets | added).items()]
        self._matchers = [(key, matcher(p.patterns)) for key, p in (*reversed(added.items()), *pockets.items())]

    def of(self, path: str) -> str:
        return next((key for key, pattern in self._matchers if pattern.match(path)), UNCLAIMED)
