"""Find the files that an instruction file imports with `@`, or tells the agent to read at each start."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.text.parsing.front_matter import front_matter_end

_NOT_PROSE = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`|<!--.*?-->", re.DOTALL | re.MULTILINE)
_BLOCKS = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|<!--.*?-->", re.DOTALL | re.MULTILINE)
#: Matches an `@` and its path, without the punctuation that may follow in a sentence.
IMPORT = re.compile(r"(?<![^\s(*_\[])@(?P<name>(?:\\ |[^\s#。，；：、）])*[^\s#。，；：、）.,;:!?)\]*_])")
#: The agent takes one of these for part of the path. Emphasis and links are parsed away before it looks.
_PUNCTUATION = tuple("。，；：、）.,;:!?)")
_NOTE = re.compile(r"(?<![\w@./~-])[\w.~/-]*\w\.md\b", re.ASCII)
_READ = re.compile(
    r"(?i)\b(?:(?:re-?)?read|load|(?:start|begin) with"
    r"|lies|lese\w*|lis(?:ez)?|lire|lee|leer|leia|(?:про)?чита\w*|прочти)\b|读|讀|読|읽"
)
_AT_THE_START = re.compile(
    r"(?i)\b(?:(?:every|each|new) (?:new )?(?:session|conversation)|session[- ]start\w*|start-?up"
    r"|(?:start|beginning) of (?:a|the|every|each|any)\b[\w ]{0,12}(?:session|conversation|task)"
    r"|before (?:doing )?anything|(?:always|first,?) read|read (?:this |these |it )?first|\.md\W{0,3} first"
    r"|(?:start|begin) with(?= \W*\S+\.md)"
    r"|jede[rn]? sitzung|chaque session|cada ses(?:ión|são)|каждой сессии)\b"
    r"|每次会话|每个会话|会话开始|会话启动|每次启动|セッション開始|毎セッション|세션 시작|매 세션"
)
_NOT_AN_ORDER = re.compile(r"(?i)\b(?:not|never|don['’]t|no need|when(?:ever)?|unless)\b|不要|无需")
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]) ")


class Import(Struct, frozen=True):
    name: str
    line: int
    #: If punctuation touches the path, so that the agent finds no such file: how it is written, and how it should be.
    correction: tuple[str, str] | None


def imports_in(text: str) -> Iterator[Import]:
    """Yield each path that follows an `@` outside code and comments."""
    for number, line in enumerate(_blanked(_NOT_PROSE, text).split("\n"), 1):
        for found in IMPORT.finditer(line) if "@" in line else ():
            before = "(" if line.endswith("(", 0, found.start()) else ""
            after = line[found.end()] if line.startswith(_PUNCTUATION, found.end()) else ""
            correction = f"{before}{found[0]}{after}", f"{before} {found[0]} {after}".strip()
            yield Import(found["name"].replace("\\ ", " "), number, correction if before or after else None)


def ordered_reads(text: str) -> Iterator[tuple[str, int]]:
    """Yield the notes that a text tells the agent to read at each start, each with its line number.

    The line, its heading or its lead-in must speak of the start, and the line or its lead-in of reading.
    """
    heading = lead_in = ""
    for number, line in enumerate(_blanked(_BLOCKS, text).split("\n"), 1):
        if line.startswith("#"):
            heading, lead_in = line, ""
        elif line.strip() and not _ITEM.match(line):
            lead_in = line if line.rstrip("* ").endswith((":", "：")) else ""
        if ".md" not in line or _NOT_AN_ORDER.search(line.partition(".md")[0]):
            continue
        is_listed = _ITEM.match(line) and (_READ.search(lead_in) or _READ.search(heading))
        verb = _READ.search(line)
        if (verb or is_listed) and _AT_THE_START.search(f"{heading}\n{lead_in}\n{line}"):
            # In English the file follows its verb. In Japanese and Korean it comes first.
            names = _NOTE.findall(line, verb.start() if verb and not is_listed else 0) or _NOTE.findall(line)
            yield from ((name, number) for name in names)


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Return `text` without its front matter and the pattern's matches, with each line still at its number."""
    end = front_matter_end(text)
    return "\n" * text.count("\n", 0, end) + pattern.sub(lambda found: "\n" * found[0].count("\n") or " ", text[end:])
