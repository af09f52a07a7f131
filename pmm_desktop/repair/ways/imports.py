"""Imports that needn't load. `@docs/x.md` becomes a plain mention, which the agent opens when it needs to."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pmm_desktop.agents.gathering import location_of
from pmm_desktop.agents.references import IMPORT
from pmm_desktop.agents.source import Source
from pmm_desktop.repair.repairs import Edit
from pmm_desktop.repair.ways.loaded import LoadedFile, Way
from pmm_desktop.text.markup import CODE_SPAN
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.phrasing import first_and_others
from pmm_desktop.text.rules import announces_rules

#: Code is matched too, so that an `@` in it is passed over.
_IMPORT = re.compile(f"{CODE_SPAN.pattern}|{IMPORT.pattern}")
#: Files that may hold rules in prose. Other files are data or code.
_PROSE = ("", ".txt", ".rst", ".adoc", ".org", ".mdc", ".mdx", ".markdown")


def needless_imports(files: list[LoadedFile], start: Sequence[Source]) -> Iterator[Way]:
    """Yield a way for each entry that imports files with no rules in them, nor in what they import."""
    by_location = {file.source.location: file for file in files}
    importers = [(file, at, location) for file in files for at in _prose(file) for location in _imports(file, at)]
    unloaded = set[str]()
    for file in files:
        for at in _prose(file) if file.source.location not in unloaded else ():
            needless, tokens = {}, 0
            for source in start:
                if source.importer != file.source.location or file.now.position_of(source.import_line) != at:
                    continue
                tree = _with_imports(source, start)
                locations = {os.path.normpath(each.location) for each in tree}
                # A second import of one of these files would keep it loaded.
                entering = [
                    (other.path, position)
                    for other, position, location in importers
                    if location in locations and os.path.normpath(other.source.location) not in locations
                ]
                sizes = [_tokens_if_no_rules(each, by_location.get(each.location)) for each in tree]
                if at not in file.rules and entering == [(file.path, at)] and None not in sizes:
                    needless[os.path.normpath(source.location)] = os.path.basename(source.location)
                    tokens += sum(filter(None, sizes))
                    unloaded.update(each.location for each in tree)
            if needless:
                edit = Edit(file.now.place(at), _with_mentions(file, at, set(needless)))
                yield Way(f"Load {first_and_others(*needless.values())} on demand", file.path, (edit,), unloads=tokens)
    for file in files:
        if file.source.location in unloaded:
            file.claimed.update(range(len(file.now.entries)))


def _prose(file: LoadedFile) -> list[int]:
    entries = enumerate(file.now.entries)
    return [at for at, entry in entries if "@" in entry.text and entry.kind not in (Kind.CODE, Kind.COMMENT)]


def _imports(file: LoadedFile, at: int) -> list[str]:
    return [_location(file, found) for found in _IMPORT.finditer(file.now.entries[at].text) if found["name"]]


def _location(file: LoadedFile, found: re.Match[str]) -> str:
    return str(location_of(Path(file.source.location).parent, found["name"].replace("\\ ", " ")))


def _with_mentions(file: LoadedFile, at: int, locations: set[str]) -> str:
    def mention(found: re.Match[str]) -> str:
        if not found["name"] or _location(file, found) not in locations:
            return found[0]
        return "`" + found["name"].replace("\\ ", " ") + "`"

    return _IMPORT.sub(mention, file.now.entries[at].text)


def _with_imports(source: Source, start: Sequence[Source]) -> list[Source]:
    tree = [source]
    for importer in tree:
        tree += [other for other in start if other.importer == importer.location and other not in tree]
    return tree


def _tokens_if_no_rules(source: Source, file: LoadedFile | None) -> int | None:
    """A source's tokens. None if it is an index or has a rule, or if that can't be told."""
    if file:
        return None if file.rules or file.is_index else file.tokens(range(len(file.now.entries)))
    # A file that is only measured may have rules, unless its kind shows that it holds data or code.
    location = Path(source.location)
    return None if location.suffix.lower() in (".md", *_PROSE) or announces_rules(location.stem) else source.tokens
