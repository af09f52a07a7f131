"""Find the paths that notes about the present name. A note about the past may rightly name a file that is gone."""

import re
from collections.abc import Iterator

from msgspec import Struct

from pmm_desktop.agents.agent import Role, is_stock
from pmm_desktop.files.documents import Document
from pmm_desktop.findings.notes import has_a_dated_name
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.dates import any_date
from pmm_desktop.text.markup import STRUCK_OUT, is_finished_task
from pmm_desktop.text.parsing.entry import Entry, Kind
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.words import fold
from pmm_desktop.vault.cache import cached_per_note
from pmm_desktop.vault.vault import Vault

#: A relative path or a file's name, with nothing before or after it that would make it a pattern or an address.
_PATH = re.compile(
    r"(?<![\w./~@$*{}<>:\\\]-])(?:\./)?(?P<name>[\w-][\w.-]*(?:/[\w.-]+)*(?:/|(?<=\w)))(?![\w/*{<\[-]|\.\w)", re.ASCII
)
_SHOUTED_DONE = re.compile(r"\b(?:DONE|MERGED|SHIPPED|COMPLETED?|FIXED|RESOLVED|APPROVED)\b")
_WITH_A_SLASH = re.compile(r"[\w./-]*/[\w./-]*", re.ASCII)
_COMMIT_ID = re.compile(r"\b(?=\w*\d)[0-9a-f]{7,10}\b")
#: A source file is known by its name alone. Other files have names that many projects use.
_SOURCE_ENDINGS = (".py", ".ts", ".tsx", ".js", ".jsx", ".go", ".rs", ".java", ".kt", ".cs", ".swift", ".rb", ".php")
#: Programs write such files as they run, so their owners often stop tracking them.
_MADE_AT_RUN_TIME = (".json", ".jsonl", ".log", ".db", ".sqlite", ".csv", ".txt", ".lock", ".env")
#: Words about a removal count within this many characters of a path.
_REACH = 70
_OPENING_ENTRIES = 3
_LONGEST_POINTER = 300


class Mention(Struct, frozen=True):
    name: str
    #: The line, with its text.
    place: Passage
    #: Whether it stands in a long paragraph of a note, or in a note that opens with a date.
    is_in_a_story: bool


def is_about_the_present(vault: Vault, note: Document) -> bool:
    agent, source = vault.layout.agent, vault.layout.outside.get(note.path)
    if is_stock(note.path) or agent.is_archived(note.path) or (source and source.is_shared):
        return False
    if note.role is Role.LOADED:
        return True
    # A personal agent's other notes are mostly records of what happened.
    is_instructions = any(note.path in other.source_at for other in vault.layout.agents)
    is_current = agent.has_notes_on_code and (note.role is Role.MEMORY or is_instructions)
    return is_current and not has_a_dated_name(note)


@cached_per_note
def mentions_in(vault: Vault, note: Document) -> list[Mention]:
    entries = (entry for entry in note.entries if "/" in entry.text or "." in entry.text)
    is_memory = note.role is Role.MEMORY or vault.layout.agent.is_index(note.path)
    is_dated = note.role is Role.MEMORY and any(any_date(entry.text) for entry in note.entries[:_OPENING_ENTRIES])
    is_temporary = vault.layout.agent.is_temporary
    return [
        mention
        for entry in entries
        if not is_temporary(note.path, entry) and not _is_a_record(entry)
        for mention in _mentions_of(note.path, entry, is_dated or (is_memory and len(entry.text) > _LONGEST_POINTER))
    ]


def _is_a_record(entry: Entry) -> bool:
    """Whether an entry tells of finished work, by itself or by a heading."""
    titles = fold(" · ".join(heading.title for heading in entry.headings))
    is_under_the_past = any_language_pattern(Cue.DONE, Cue.FORMER, Cue.RETIRE).search(titles) or any_date(titles)
    is_done = is_finished_task(entry) or "✅" in entry.text or _SHOUTED_DONE.search(entry.text)
    return bool(entry.kind is Kind.FRONT_MATTER or entry.date or is_done or is_under_the_past)


def _mentions_of(path: str, entry: Entry, is_in_a_story: bool) -> Iterator[Mention]:
    text = STRUCK_OUT.sub(lambda struck: re.sub(r".", " ", struck[0]), entry.text)
    for found in _PATH.finditer(text):
        name = found["name"]
        is_set_off = entry.kind is not Kind.CODE and text.count("`", 0, found.start()) % 2
        if name.endswith(_MADE_AT_RUN_TIME) or (
            "/" not in name and not (is_set_off and name.endswith(_SOURCE_ENDINGS))
        ):
            continue
        if not is_set_off and "." not in name.rpartition("/")[2]:
            continue  # "client/server" is no folder.
        around = f"{text[max(0, found.start() - _REACH) : found.start()]} {text[found.end() : found.end() + _REACH]}"
        around = _WITH_A_SLASH.sub(" ", around)  # The word "legacy" may be another path's.
        is_past = any_language_pattern(Cue.FORMER, Cue.RETIRE, Cue.EXAMPLE).search(fold(around))
        if not (is_past or any_date(around) or _COMMIT_ID.search(around)):
            number = text.count("\n", 0, found.start())
            yield Mention(name, Passage(path, entry.line + number, text=entry.text.split("\n")[number]), is_in_a_story)
