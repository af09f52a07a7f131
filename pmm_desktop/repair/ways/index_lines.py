"""Long index lines. A line keeps its link, a short hint and any rule, and its note takes in the rest."""

import posixpath
import re
from collections.abc import Iterator

from pmm_desktop.repair.lines import bare
from pmm_desktop.repair.repairs import ShortenIndexLines, ShortLine
from pmm_desktop.repair.ways.loaded import LoadedFile, Way, note_behind, opening_link, repairable
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.phrasing import count
from pmm_desktop.text.rules import announces_rules, is_rule, obliges
from pmm_desktop.text.sentences import sentence_spans
from pmm_desktop.text.token_count import estimate_tokens
from pmm_desktop.text.words import words
from pmm_desktop.vault.vault import Vault

#: In tokens, a dozen words or so: enough to choose a note by. A line is shortened if it would lose as much again.
_HINT = 16
_CLAUSE_END = re.compile(r"[,;.](?=\s)|[，；。]|\s[—–(]|（")
_PAIRS = ("()", "[]", "（）", "“”", "「」")


def long_index_lines(vault: Vault, files: list[LoadedFile]) -> Iterator[Way]:
    loaded = {file.path for file in files}
    for file in (file for file in files if file.is_index):
        lines = []
        for at, entry in enumerate(file.now.entries):
            link, outline = opening_link(entry), file.now.outline
            if not link or entry.kind is not Kind.ITEM or at in file.claimed or outline.inside(at):
                continue
            if outline.parents[at] in file.rules or not _is_as_shown(file, at):
                continue
            text, note = _shortened(entry.text, link.whole[1]), note_behind(vault, file, at)
            # The hint for a note of rules sums them up, even where it is not worded as an order.
            if announces_rules(posixpath.basename(note).removesuffix(".md")):
                continue
            if text and note and note not in loaded and repairable(vault, note):
                lines.append(ShortLine(file.now.place(at), note, text))
                file.claimed.add(at)
        if lines:
            text = f"Shorten {count(len(lines), 'long index line')}"
            yield Way(text, file.path, (ShortenIndexLines(tuple(lines)),))


def _shortened(line: str, link_end: int) -> str:
    """A line up to the end of a clause, past its last rule. Empty if that would save little."""
    rules = [end for start, end in sentence_spans(line) if is_rule(line[start:end])]
    # A warning before the link, or a rule in its words, is about the whole line.
    if obliges(line[:link_end]) or (is_rule(line) and not rules):
        return ""
    # The sentences before a rule stay too, since it may refer to them.
    least = max(rules, default=0) - 1
    ends = [found.start() for found in _CLAUSE_END.finditer(line, max(link_end, least))]
    ends = [end for end in ends if words(line[link_end:end]) and _is_closed(line[:end])]
    short = [end for end in ends if estimate_tokens(line[link_end:end]) <= _HINT]
    end = short[-1] if short else ends[0] if ends else len(line)
    return line[:end].rstrip() if estimate_tokens(line[end:]) >= _HINT and not is_rule(line[end + 1 :]) else ""


def _is_closed(text: str) -> bool:
    """Whether a text ends outside all brackets, quotations, code and emphasis."""
    are_paired = all(text.count(opening) <= text.count(closing) for opening, closing in map(tuple, _PAIRS))
    return are_paired and not any(text.count(mark) % 2 for mark in ("`", "**", "~~", '"'))


def _is_as_shown(file: LoadedFile, at: int) -> bool:
    """Whether an entry's text is all of its bytes. It isn't where text was forgotten, or is not in UTF-8."""
    lines = (bare(file.now.lines.all[line]) for line in file.now.span(at, at))
    return b"\n".join(lines) == file.now.entries[at].text.encode()
