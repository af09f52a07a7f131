"""PMM's own `config.md`."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.parsing.markup import COMMENT, plain, without_marker

_RECALL = "recall beyond window"
_INACTIVE = ("inactive", "deactivated", "disabled", "off")
_RECALL_MODE = re.compile(
    rb"(?is)(?:\A|[\r\n]|\xbf)#+[ \t]*recall beyond window"
    rb"(?:(?![\r\n]#).)*?[\r\n][-*+ \t`]*mode[*`]*[ \t]*:[*` \t]*(prompt)\b"
)


class PmmConfig(Struct, frozen=True):
    #: Lower-case names, paths or globs.
    protected: frozenset[str] = frozenset()
    inactive: frozenset[str] = frozenset()
    recall_automatically: bool = False


def read_config(text: str) -> PmmConfig:
    protected, inactive, automatic = set(), set(), False
    for section, key, value in _settings(text):
        states = {part.split()[0] for part in re.split(r"[|,]", value) if part.strip()}
        if "protected" in states:
            protected.add(key.removeprefix("./"))
        elif key.endswith(".md") and states.intersection(_INACTIVE):
            inactive.add(key)
        elif section == _RECALL and key == "mode":
            automatic = "auto" in states
    return PmmConfig(frozenset(protected), frozenset(inactive), automatic)


def with_automatic_recall(data: bytes) -> bytes | None:
    """The file with `prompt` turned to `auto` under Recall Beyond Window, and no other byte changed, if it has that."""
    visible = re.sub(rb"(?s)<!--.*?-->", lambda comment: b" " * len(comment[0]), data)
    found = _RECALL_MODE.search(visible)
    return data[: found.start(1)] + b"auto" + data[found.end(1) :] if found else None


def _settings(text: str) -> Iterator[tuple[str, str, str]]:
    section = ""
    for line in COMMENT.sub("", text).lower().split("\n"):
        if line.startswith("#"):
            section = line.strip("#: \t")
        elif ":" in line:
            key, _, value = plain(without_marker(line)).partition(":")
            yield section, key.strip(), value.strip()
