"""Parse PMM's `config.md`: the files that the app must never read, and how PMM loads, trims and recalls the others."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.text.markup import COMMENT, plain, without_marker

FOLDER = "memory"
#: A file of this name is protected wherever it is, whatever any config.md says.
SECRETS_FILE = "secrets.md"
CONFIG_PATH = f"{FOLDER}/config.md"
_RECALL = "recall beyond window"
_INACTIVE = ("inactive", "deactivated", "disabled", "off")
_RECALL_MODE = re.compile(
    rb"(?is)(?:\A|[\r\n]|\xbf)#+[ \t]*recall beyond window"
    rb"(?:(?![\r\n]#).)*?[\r\n][-*+ \t`]*mode[*`]*[ \t]*:[*` \t]*(prompt)\b"
)
_STRATEGY = re.compile(r"full|header|skip|tail:\d+")
_WINDOW = re.compile(r"(timeline|summaries) max\w*")
#: The plugin's template has this phrase. Its two maxima then limit only what is loaded, and nothing is trimmed.
_NEVER_TRIMS = re.compile(r"never\s+(?:truncated|trimmed)", re.IGNORECASE)
_PROTECTED = re.compile(r"(?<![a-z])protect(?:ed|ion|s)?(?![a-z]|[\w-]*\.md)")
_DENIED = re.compile(r"\b(?:not|no longer|never|non)[\W_]+protect|protect[a-z]*\W+(?:no|off|false)\W*$")
_BETWEEN_NAMES = re.compile(r"[,;|:=，、：&→—–]| and | - |->| (?:is|are)\b")
_FILE_OR_FOLDER = re.compile(r"[\w*?./-]+?(?:\.md(?![a-z])|/(?![\w*.]))")
_AROUND_NAME = " \t\"'“”‘’«»()[]<>"


class ProtectedName(Struct, frozen=True):
    #: A lower-case name, path or glob, which matches at any depth.
    pattern: str
    #: Whether the line has the exact form `- name.md: protected`, and does not just resemble it.
    is_exact: bool
    line: int


class PmmConfig(Struct, frozen=True):
    protected: tuple[ProtectedName, ...] = ()
    #: Lower-case names or paths.
    inactive: frozenset[str] = frozenset()
    recall_automatically: bool = False
    #: By lower-case file name: `full`, `header`, `skip` or `tail:N`, and how many entries the file is trimmed to.
    strategies: dict[str, str] = {}
    window_sizes: dict[str, int] = {}

    def is_active(self, path: str) -> bool:
        return self.inactive.isdisjoint((path.lower(), path.lower().removeprefix(f"{FOLDER}/")))


def read_config(text: str) -> PmmConfig:
    protected, inactive, automatic = [], set(), False
    strategies, window_sizes = {}, {}
    for number, section, line in _lines(text):
        key, _, value = (part.strip() for part in line.partition(":"))
        parts = [part.strip() for part in re.split(r"[|,]", value) if part.strip()]
        states = {part.split()[0] for part in parts}
        if "protected" in parts:
            protected.append(ProtectedName(key.removeprefix("./"), is_exact=True, line=number))
        protected += [ProtectedName(name, is_exact=False, line=number) for name in _seemingly_protected(section, line)]
        if key.endswith(".md") and states.intersection(_INACTIVE):
            inactive.add(key)
        elif key.endswith(".md") and (strategy := _STRATEGY.search(value.replace(" ", "").replace("tier-2", "skip"))):
            strategies[key] = strategy[0]
        elif (window := _WINDOW.fullmatch(key)) and (size := re.match(r"\d{1,9}", value)):
            window_sizes[f"{window[1]}.md"] = int(size[0])
        elif section == _RECALL and key == "mode":
            automatic = "auto" in states
    trimmed_to = {} if _NEVER_TRIMS.search(text) else window_sizes
    return PmmConfig(tuple(protected), frozenset(inactive), automatic, strategies, trimmed_to)


def with_automatic_recall(data: bytes) -> bytes | None:
    """Return config.md with its "Recall Beyond Window" mode changed to `auto`, or None if it isn't `prompt`."""
    visible = re.sub(rb"(?s)<!--.*?-->", lambda comment: b" " * len(comment[0]), data)
    found = _RECALL_MODE.search(visible)
    return data[: found.start(1)] + b"auto" + data[found.end(1) :] if found else None


def _lines(text: str) -> Iterator[tuple[int, str, str]]:
    section = ""
    visible = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(visible.lower().split("\n"), 1):
        if line.startswith("#"):
            section = line.strip("#: \t")
        elif line.strip():
            yield number, section, plain(without_marker(line))


def _seemingly_protected(section: str, line: str) -> list[str]:
    """Return the file names that a line of config.md seems to mark as protected, so that the app must not read them.

    Any mention of protection counts, on the line or in its heading `section`, unless the line denies it. The heading
    does not count for a line that only sets a file to `active` or `inactive`.
    """
    if _DENIED.search(line):
        return []
    if word := _PROTECTED.search(line):
        return _names_in(line[: word.start()]) or _names_in(line[word.end() :])
    is_listed = _PROTECTED.search(section) and not re.search(r":\s*(?:in)?active", line)
    return [name for name in _names_in(line) if _FILE_OR_FOLDER.fullmatch(name.replace(" ", ""))] if is_listed else []


def _names_in(text: str) -> list[str]:
    # A letter that was not saved as UTF-8 can be any letter.
    text = text.replace("\\", "/").replace("\ufffd", "*")
    names: list[str] = []
    for piece in _BETWEEN_NAMES.split(text):
        whole = piece.strip(_AROUND_NAME)
        bare = whole.strip("*_").strip(_AROUND_NAME)
        if files := _FILE_OR_FOLDER.findall(whole):
            names += [bare, *files] if " " in bare or whole.endswith(("*", "_")) else files
        elif bare:
            names += [f"{bare}.md", f"{bare}/"]
    return [name.removeprefix("./") for name in dict.fromkeys(names) if name.strip("./")]
