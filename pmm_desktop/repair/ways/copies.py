"""Lines that the agent is given twice. One copy is removed, if the other means the same and reaches all its readers."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.agent import Concern
from pmm_desktop.context.duplicates import LEAST_WORDS
from pmm_desktop.repair.editing import with_emptied_captions
from pmm_desktop.repair.outline import is_step
from pmm_desktop.repair.repairs import Delete
from pmm_desktop.repair.ways.loaded import LoadedFile, Way
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.markup import CODE_SPAN
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.phrasing import count
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.rules import is_rule
from pmm_desktop.text.words import fold, words
from pmm_desktop.vault.links import todays_resolver
from pmm_desktop.vault.vault import Vault

_LINK_TARGET = re.compile(r"\]\(([^()\n]*)\)")
#: The names that agents give to one user's own instructions for a project, such as CLAUDE.local.md.
_PERSONAL = re.compile(r"\.(?:local|override)\.md$", re.IGNORECASE)
#: The name of an agent's main file, such as CLAUDE.md, is in capitals. Its title only names the project.
_MAIN_FILE = re.compile(r"[A-Z]+(?:\.local|\.override)?\.md")


class _Line(Struct, frozen=True):
    file: LoadedFile
    at: int
    #: The words that narrow what the line applies to, from its file's name and its headings.
    scope: frozenset[str]


def copies(vault: Vault, files: list[LoadedFile]) -> Iterator[Way]:
    """Yield a way for each pair of files. A copy is only ever removed in favour of an earlier one, which stays."""
    staying: dict[object, list[_Line]] = defaultdict(list)
    for file in sorted(files, key=_precedence):
        removed: dict[str, list[int]] = defaultdict(list)
        for key, line in _lines(vault, file):
            original = next((other for other in staying[key] if _stands_for(other, line)), None)
            if original:
                removed[original.file.path].append(line.at)
                original.file.claimed.add(original.at)
            elif line.at not in file.cut_off:
                staying[key].append(line)
        for path, positions in removed.items():
            gone = _with_parents(file, positions)
            file.claimed.update(gone)
            where = "stands" if len(positions) == 1 else "stand"
            reason = f"{where} twice in {file.name}" if path == file.path else f"{_name(path, files)} also has"
            text = f"Remove {count(len(positions), 'line')} that {reason}"
            yield Way(text, file.path, (Delete(file.places(gone)),), is_ticked=True)


def _precedence(file: LoadedFile) -> tuple[bool, ...]:
    """Files with more readers come first. Other agents read AGENTS.md too."""
    return not file.source.is_shared, file.is_index, _is_private(file), file.name != "AGENTS.md"


def _is_private(file: LoadedFile) -> bool:
    """Whether teammates are sure not to get a file."""
    return file.is_index or bool(_PERSONAL.search(file.name) or _PERSONAL.search(file.source.importer))


def _stands_for(original: _Line, copy: _Line) -> bool:
    """Whether `copy` can go, since whoever is given it is given `original` too, with the same meaning."""
    text = copy.file.now.entries[copy.at].text
    is_short = len(words(text)) < LEAST_WORDS
    if original.file is copy.file:
        return original.scope == copy.scope and not is_short
    if not _reaches_readers_of(original.file, copy.file) or (copy.file.is_index and copy.file.is_index_line(copy.at)):
        return False
    if original.scope == copy.scope:
        return not is_short or is_rule(text)
    # A rule that holds everywhere also holds under a narrower heading, unless that heading turns it round.
    extra = " ".join(copy.scope - original.scope)
    return original.scope < copy.scope and is_rule(text) and not any_language_pattern(Cue.NEGATION).search(extra)


def _reaches_readers_of(original: LoadedFile, copy: LoadedFile) -> bool:
    if copy.source.is_shared:
        return False
    if _is_private(copy):
        return True
    # A file that is imported from outside the importer's folder may be the user's own.
    folder = os.path.join(os.path.dirname(original.source.importer), "")
    return not original.source.is_shared and os.path.normpath(original.source.location).startswith(folder)


def _lines(vault: Vault, file: LoadedFile) -> Iterator[tuple[object, _Line]]:
    """Yield each entry that could be a copy, with a key that is equal for the same words under the same lead-ins."""
    now, outline = file.now, file.now.outline
    name = "" if _is_main(vault, file) else posixpath.splitext(file.name)[0]
    for at, entry in enumerate(now.entries):
        # Every step of a procedure is needed in its place.
        if at in file.claimed or outline.inside(at) or outline.blocks[at].is_caption or is_step(entry):
            continue
        above = [other for other in outline.ancestors(at) if name or other != outline.title]
        headings = [now.entries[other].text for other in above if outline.blocks[other].is_section]
        lead_ins = tuple(_wording(vault, file, other) for other in above if not outline.blocks[other].is_section)
        titles = any_language_pattern(Cue.GENERAL).sub(" ", fold(" ".join([name.replace("_", " "), *headings])))
        scope = frozenset(re.findall(r"[\w'+]+|[✅❌]", titles))
        yield (_wording(vault, file, at), lead_ins, entry.date), _Line(file, at, scope)


def _is_main(vault: Vault, file: LoadedFile) -> bool:
    """Whether a file is about the whole project. Of the files named in capitals, SOUL.md and USER.md are not."""
    agent, stem = vault.layout.agent, file.name.partition(".")[0].lower()
    topics = (stems for concern, stems in agent.files_for.items() if concern not in (Concern.RULES, Concern.FACTS))
    return bool(_MAIN_FILE.fullmatch(file.name)) and not any(stem in stems for stems in topics)


def _wording(vault: Vault, file: LoadedFile, at: int) -> object:
    """An entry without its markup. Signs, the case of code and the targets of links count, since they carry meaning."""
    entry = file.now.entries[at]
    if entry.kind is Kind.CODE or "```" in entry.text:
        return entry.text
    targets = [todays_resolver(vault).resolve(link, file.path) or link.target for link in entry.links]
    targets += [target for target in _LINK_TARGET.findall(entry.text) if not target.endswith(".md")]
    capitals = [code.strip("`") for code in CODE_SPAN.findall(entry.text) if code != code.lower()]
    return plain_text(entry.text, ("☐", "☑")).casefold().rstrip(".。;:： "), *targets, *capitals


def _with_parents(file: LoadedFile, positions: list[int]) -> set[int]:
    """Add the headings and lead-ins that are left with nothing under them. A heading that is itself a rule stays."""
    now = file.now
    rules = {at for at in file.rules if now.outline.blocks[at].is_section and is_rule(now.entries[at].text)}
    return with_emptied_captions(now, positions, set(range(len(now.entries))) - file.claimed - rules)


def _name(path: str, files: list[LoadedFile]) -> str:
    """A file's name, with its folder's if another loaded file has the same name."""
    file = next(file for file in files if file.path == path)
    is_ambiguous = sum(other.name == file.name for other in files) > 1
    return "/".join(Path(file.source.location).parts[-2:]) if is_ambiguous else file.name
