"""Find unlinked names of markdown files in prose, and the `mem:name` references of the coding agent Serena."""

import re
from collections.abc import Iterator

from pmm_desktop.text.markup import without_marker
from pmm_desktop.text.parsing.entry import Link, LinkStyle
from pmm_desktop.text.words import MARKS

_PATH = rf"[\w{MARKS}./\\~@+%*{{}}<>$:-]"
_RUN = re.compile(rf"(?<!{_PATH}){_PATH}*?\.md(?![A-Za-z0-9_]){_PATH}*", re.IGNORECASE)
_ONE = re.compile(r".+?\.md(?![A-Za-z0-9_]|\.[A-Za-z0-9])", re.IGNORECASE)
_LABEL = re.compile(r"^.*:(?![\\/])")
_PLACEHOLDER = re.compile(r"[*{}<>$]|YYYY|://")
_MEMORY = re.compile(r"(?<![\w/:.-])mem:([^\W\d](?:[\w./-]*\w)?)(?![\w/*<-])")
_OPENERS = "`\"“'「"
_LONGEST = 400
#: In characters, how far before a mention a name with spaces in it may begin.
_MOST_BEFORE = 80


def find_mentions(text: str) -> list[tuple[int, int, Link]]:
    """Find each `.md` file name or Serena `mem:` reference in a text, as (start, end, link), in order.

    A link's target may have extra words in front of the file name: names can hold spaces, and CJK prose has none.
    Only the resolver, which knows the files, can tell where the name begins.
    """
    found = list(_file_names(text))
    if "mem:" in text:
        found += [(*memory.span(), Link(LinkStyle.MEMORY, memory[1])) for memory in _MEMORY.finditer(text)]
        found.sort(key=lambda mention: mention[0])
    return found


def mentions_in(text: str) -> tuple[Link, ...]:
    return tuple(link for _, _, link in find_mentions(text))


def _file_names(text: str) -> Iterator[tuple[int, int, Link]]:
    if ".md" not in text.lower():
        return
    for run in _RUN.finditer(text):
        if len(run[0]) > _LONGEST or "://" in run[0]:
            continue
        for index, found in enumerate(_ONE.finditer(run[0])):
            name = _LABEL.sub("", found[0])
            name = name.lstrip("/+") if index else _without_emphasis(name, run[0][found.end() :])
            if _PLACEHOLDER.search(name) or name.lower() == ".md":
                continue
            end = run.start() + found.end()
            start = end - len(name)
            yield start, end, Link(LinkStyle.MENTION, _words_before(text, start, end) + name.replace("\\", "/"))


def _without_emphasis(name: str, after: str) -> str:
    for mark in "*_":
        if after.lstrip(":.").startswith(mark) or name.startswith(mark * 2):
            name = name.lstrip(mark)
    return name.lstrip(">-@") if not name.startswith("<") else name


def _words_before(text: str, start: int, end: int) -> str:
    """Return the words before `text[start:end]` that may begin a file name with spaces: "my " in `my plan.md`.

    The words reach back to an opening quote or backtick, or to the line's start if that is near the start of `text`.
    """
    if start == 0 or text[start - 1] != " ":
        return ""
    before = text[max(0, start - _MOST_BEFORE) : start].rpartition("\n")[2]
    closer = text[end : end + 1]
    if closer and closer in "`\"”'」":
        opener = max(before.rfind(mark) for mark in _OPENERS)
        return before[opener + 1 :] if opener >= 0 else ""
    ends_name = closer in ("", "\n") or text.startswith((" (", " - ", " — ", ": "), end)
    return without_marker(before) if ends_name and start < _MOST_BEFORE and ".md" not in before else ""
