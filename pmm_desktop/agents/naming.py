"""Choose display names: for a vault whose folder has a generic name such as `memory`, and for a path."""

import os
import re
from functools import cache
from pathlib import Path

from pmm_desktop.text.decoding import display_name
from pmm_desktop.text.markup import plain
from pmm_desktop.text.phrasing import shorten

#: The name of the vault of an agent's global files.
EVERY_PROJECT_NAME = "Every project"
#: Names that say what a folder is for, and not whose it is.
_GENERIC = re.compile(r"\..*|(?:agent-)?memor(?:y|ies)(?:-local|[-_ ]?bank)?|workspace|docs|main", re.I)
#: Folders that hold anything at all, and so name nothing that is in them.
_CATCH_ALL = ("documents", "desktop", "downloads", "tmp")
#: A name ends before an aside or a second sentence.
_NAME = re.compile(r"[^\W_](?:(?! [—–-] |\. )[^(（,，;|!\n])*")
_LONGEST = 40
#: Patterns for the ways in which a file such as IDENTITY.md or USER.md gives a name.
STATED_NAME = (
    r"^[-* ]*(?:name|nom|nombre|nome|имя|名字|名称|姓名|名前|이름)\**[:：]\**[ \t]*\n?(.+)",
    r"^#+ (?:\w+ )?name\n+(.+)",
)


def folder_name(root: Path) -> str:
    """Return the name of `root` or, if that is generic (like `memory`), of the nearest parent whose name is not.

    Return "" on reaching the user's home folder, or a catch-all such as Documents.
    """
    home = Path(os.path.realpath(Path.home()))
    for folder in (root, *root.parents):
        if folder != root and (folder == home or folder.name.lower() in _CATCH_ALL):
            break
        if not _GENERIC.fullmatch(folder.name):
            return display_name(folder.name)
    return ""


def stated_name(text: str, *patterns: str) -> str:
    """Return the first name that `patterns` capture in `text`, shortened, or "". Bracketed placeholders don't count."""
    stated = (found[1] for pattern in patterns for found in re.finditer(pattern, text, re.IGNORECASE | re.MULTILINE))
    names = (_NAME.match(plain(written).strip("*_ ")) for written in stated)
    name = next((found[0].strip("*_ ") for found in names if found), "")
    return shorten(name if name.count(".") > 1 else name.rstrip("."), _LONGEST)


def from_home(text: str) -> str:
    """Return a path, or a text that has paths, with `~` for the user's home folder."""
    home = _real_home(os.path.expanduser("~"))
    return re.sub(rf"(?<![\w/.-]){re.escape(home)}/", "~/", text) if home and home in text else text


@cache
def _real_home(home: str) -> str:
    return display_name(Path(os.path.realpath(home)).as_posix()).rstrip("/")
