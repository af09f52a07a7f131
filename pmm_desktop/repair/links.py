"""Find where links are written in a note's lines, and rewrite them when their target is moved or deleted."""

import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

from msgspec import Struct

from pmm_desktop.agents.folder import folder_of
from pmm_desktop.repair.lines import Splice
from pmm_desktop.repair.version import FileVersion
from pmm_desktop.text.markup import CODE_SPAN
from pmm_desktop.text.parsing.blocks import link_path
from pmm_desktop.text.parsing.entry import Entry, Kind, Link, LinkStyle
from pmm_desktop.text.parsing.mentions import find_mentions
from pmm_desktop.text.parsing.resolve import Resolver

#: Code is matched too, so that what looks like a link in it is passed over.
_LINK = re.compile(
    rf"{CODE_SPAN.pattern}"
    r"|!?\[\[(?P<wiki>[^\[\]\n|#\\]+)[^\[\]\n|]*(?:\|(?P<alias>[^\[\]\n]*))?\]\]"
    r"|!?\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*\])*)\]"
    r"\((?:<(?P<bracketed>[^<>\n#]+)|(?P<target>(?:[^()\s#]|\([^()\s]*\))+))[^()\n]*\)"
)
_RELATIVE_TARGET = re.compile(rb"(?:(?<=\]\()|(?<=\]\(<))(?![#/<~]|[A-Za-z][\w+.-]*:)[^()\s<>#]+")
_UNSAFE_IN_A_LINK = re.compile(r"[\s()<>%#?]")
#: What stands between the links of a line that lists several.
_SEPARATOR = r"(?: *[,;] *| +[·•/] +)"


class WrittenLink(Struct, frozen=True):
    link: Link
    #: The offsets in its line of the whole link, and of its target alone.
    whole: tuple[int, int]
    target: tuple[int, int]
    #: The words that a reader sees. Empty for a file name in prose.
    label: str = ""


#: Returns a line with one of its links changed.
ChangeLink = Callable[[str, WrittenLink], str]


def relative_path(root: Path, path: str, source: str) -> str:
    """The way to `path` from the folder of the note `source`. Each is absolute, or a path from `root`."""
    top = posixpath.join("/", root.as_posix())
    return posixpath.relpath(posixpath.join(top, path), posixpath.join(top, folder_of(source)))


def link_target(root: Path, path: str, source: str) -> str:
    """The target to write in a markdown link from the note `source` to the note `path`."""
    return _quoted(relative_path(root, path, source))


def link_label(title: str) -> str:
    """A title as the words of a markdown link, which a square bracket would end."""
    return re.sub(r"[][]", "", title)


def links_in(line: str) -> list[WrittenLink]:
    """The links and the file names in a line of markdown, from left to right."""
    links = []
    for found in _LINK.finditer(line):
        if found["wiki"]:
            link = Link(LinkStyle.WIKI, found["wiki"].strip())
            links.append(WrittenLink(link, found.span(), found.span("wiki"), found["alias"] or link.target))
        elif group := "target" if found["target"] else "bracketed" if found["bracketed"] else "":
            link = Link(LinkStyle.MARKDOWN, link_path(found[group]))
            links.append(WrittenLink(link, found.span(), found.span(group), found["label"]))
    outside = [
        WrittenLink(link, (start, end), (start, end))
        for start, end, link in find_mentions(line)
        if not any(other.whole[0] <= start < other.whole[1] for other in links)
    ]
    return sorted([*links, *outside], key=lambda written: written.whole)


def changed_links(now: FileVersion, entry: Entry, is_meant: Callable[[Link], bool], change: ChangeLink) -> list[Splice]:
    """Return line edits that apply `change` to each link of `entry` that `is_meant`."""
    styles, splices = {link.style for link in entry.links if is_meant(link)}, []
    for at in range(entry.line - 1, entry.last_line):
        line = now.lines.all[at].decode(errors="surrogateescape")
        for written in reversed(links_in(line)):
            if written.link.style in styles and is_meant(written.link):
                line = change(line, written)
        splices.append(Splice(at, at + 1, [line.encode(errors="surrogateescape")]))
    return splices


def unlinked(line: str, written: WrittenLink) -> str:
    """Replace a link with its words. A file name in prose is part of a sentence, and stays."""
    start, end = written.whole
    return line if written.whole == written.target else f"{line[:start]}{written.label}{line[end:]}"


def unlisted(line: str, written: WrittenLink) -> str:
    """Take a link out of a line that lists several, with its comma. Any other link is replaced with its words."""
    before, after = line[: written.whole[0]], line[written.whole[1] :]
    if before.endswith("`") and after.startswith("`"):
        before, after = before[:-1], after[1:]
    if following := re.match(rf"{_SEPARATOR}(?=[\[`]|\S+\.md)", after):
        return before + after[following.end() :]
    if preceding := re.search(rf"(?:(?<=[\])`])|(?<=\.md)){_SEPARATOR}$", before):
        return before[: preceding.start()] + after
    return unlinked(line, written)


class Move(Struct, frozen=True):
    """A note's move from the path `old` to the path `new`."""

    root: Path
    old: str
    new: str
    #: Resolves links among the notes as they are after the move.
    resolver: Resolver
    #: If the title changes too, the old and the new one.
    old_title: str = ""
    title: str = ""

    def relinked(self, source: str, line: str, written: WrittenLink) -> str:
        """Make a link in the note `source` lead to the new path, in the form in which it was written."""
        start, end = written.target
        if written.link.style is LinkStyle.MARKDOWN:
            label = written.label.replace(_name(self.old), _name(self.new))
            label = link_label(self.title) if self.old_title and label == self.old_title else label
            opening = line[written.whole[0] : start].replace(written.label, label, 1)
            target = line[start:end] if self.old == self.new else link_target(self.root, self.new, source)
            return line[: written.whole[0]] + opening + target + line[end:]
        if written.link.style is LinkStyle.MENTION:
            return self._with_new_path(source, line[:end], start) + line[end:]
        prefix = "mem:" if written.link.style is LinkStyle.MEMORY else ""
        for target in self._wiki_targets(written.link.target):
            if self.resolver.resolve(Link(written.link.style, target), source) == self.new:
                return f"{line[:start]}{prefix}{target}{line[end:]}"
        return line

    def _with_new_path(self, source: str, text: str, start: int) -> str:
        """Replace the path that `text` ends with. It begins at `start`, or earlier if it has spaces."""
        name = _name(self.old)
        if folder_of(self.old) == folder_of(self.new):
            return text[: -len(name)] + _name(self.new)
        if text.lower().endswith(self.old.lower()):
            return text[: -len(self.old)] + self.new
        return text[: min(start, len(text) - len(name))] + relative_path(self.root, self.new, source)

    def _wiki_targets(self, written: str) -> Iterator[str]:
        """Yield the targets that a wikilink could have: as it is, and then with more and more of the new path."""
        yield written
        parts = (self.new if written.lower().endswith(".md") else self.new[:-3]).split("/")
        yield from ("/".join(parts[-length:]) for length in range(written.count("/") + 1, len(parts)))
        yield "/".join(parts)


def moved_lines(root: Path, now: FileVersion, lines: range, path: str) -> list[bytes]:
    """Return some lines of a note for the file at `path`, with their relative links still leading where they did."""
    way = relative_path(root, folder_of(now.path), path)
    prose = [entry for entry in now.entries if entry.kind is not Kind.CODE and way != "."]
    linking = {line - 1 for entry in prose for line in range(entry.line, entry.last_line + 1)}

    def from_there(target: re.Match[bytes]) -> bytes:
        # The target is quoted already. The folders are quoted to match, since they may have spaces.
        full = _quoted(folder_of(now.path)) + target[0].decode(errors="surrogateescape")
        return relative_path(Path(_quoted(root.as_posix())), full, _quoted(path)).encode(errors="surrogateescape")

    return [_RELATIVE_TARGET.sub(from_there, now.lines.all[at]) if at in linking else now.lines.all[at] for at in lines]


def _quoted(path: str) -> str:
    return _UNSAFE_IN_A_LINK.sub(lambda found: quote(found[0]), path)


def _name(path: str) -> str:
    return posixpath.basename(path)
