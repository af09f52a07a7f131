"""A finding, and the rules that give them."""

from enum import StrEnum

from msgspec import Struct

from pmm_desktop.text.words import count


class Rule(StrEnum):
    """Gravest first."""

    SECRETS_TRACKED = "secrets-tracked"
    CREDENTIAL = "credential"
    FORGOTTEN = "forgotten"
    DAMAGED = "damaged"
    UNREADABLE = "unreadable"
    NOT_LOADED = "not-loaded"
    NEAR_LIMIT = "near-limit"
    SIZE_CHANGE = "size-change"
    APPEND_ONLY = "append-only"
    CONTRADICTION = "contradiction"
    MALFORMED = "malformed"
    BROKEN_LINK = "broken-link"
    UNREACHABLE = "unreachable"
    DUPLICATE = "duplicate"


TITLES = {
    Rule.SECRETS_TRACKED: "secrets.md is in git",
    Rule.CREDENTIAL: "Credentials",
    Rule.FORGOTTEN: "Forgotten, but still in a note",
    Rule.DAMAGED: "Damaged files",
    Rule.UNREADABLE: "Memory that can't be read",
    Rule.NOT_LOADED: "Never loaded",
    Rule.NEAR_LIMIT: "Near the limit",
    Rule.SIZE_CHANGE: "Sudden change of size",
    Rule.APPEND_ONLY: "Append-only file changed",
    Rule.CONTRADICTION: "Contradictions",
    Rule.MALFORMED: "Lines that don't parse",
    Rule.BROKEN_LINK: "Broken links",
    Rule.UNREACHABLE: "Not in the index",
    Rule.DUPLICATE: "Duplicates",
}
ADVICE = {
    Rule.SECRETS_TRACKED: "Run git rm --cached on it, add it to .gitignore, and change the secrets that it held.",
    Rule.CREDENTIAL: "Revoke it and issue another. Keep that out of memory, in secrets.md or the environment.",
    Rule.FORGOTTEN: "Take it out of the note. The agent still reads it.",
    Rule.DAMAGED: "Mend it, or restore what it lost. The agent reads it just as it is.",
    Rule.UNREADABLE: "Until it can be read, it is not checked, searched or snapshotted.",
    Rule.NOT_LOADED: "Move detail into files of its own and leave a line that points to each.",
    Rule.NEAR_LIMIT: "Make room, before the agent stops loading part of it or drops text to write more.",
    Rule.SIZE_CHANGE: "Look at that step's difference, and restore what should not have gone.",
    Rule.APPEND_ONLY: "If it was not meant, restore the old text. Supersede an entry by adding a new one.",
    Rule.CONTRADICTION: "Decide which of the two holds, and record that decision.",
    Rule.MALFORMED: "Mend the line; until then it is missing from the graph.",
    Rule.BROKEN_LINK: "Correct the link or remove it.",
    Rule.UNREACHABLE: "If it still matters, add a line for it to the index.",
    Rule.DUPLICATE: "Keep one of them.",
}


class Statement(Struct, frozen=True):
    """An entry, or a line of one, that a finding quotes."""

    file: str
    line: int
    text: str = ""
    #: When it was said. Empty if that is unknown.
    day: str = ""
    #: The sentence in it that matters, as plain text.
    sentence: str = ""


class Finding(Struct, frozen=True):
    rule: Rule
    file: str
    line: int
    message: str
    #: The revision in which `line` counts, where the text is no longer in the file.
    revision: str = ""
    #: What stands at the line, for a rule that compares it with others.
    statement: Statement | None = None
    #: Those others: the later statement, the first of two duplicates, or the index that lacks a note.
    related: tuple[Statement, ...] = ()
    #: For an outdated statement or a credential: an id that lasts for as long as what it is about.
    key: str = ""
    #: The id of the change that it is about, or that of the step.
    change: str = ""
    step: str = ""
    #: For a damaged file: `parsing.mending.mended` undoes the damage.
    is_mendable: bool = False


def finding_report(finding: Finding) -> dict[str, object]:
    """As `pmm check` has it."""
    return {
        "rule": finding.rule,
        "file": finding.file,
        "line": finding.line,
        "message": f"{finding.message} {ADVICE[finding.rule]}",
        "related": [{"file": other.file, "line": other.line} for other in finding.related],
    }


class Checkup(Struct, frozen=True):
    findings: list[Finding]
    #: The time and the bytes of markdown at each step.
    sizes: list[tuple[int, int]]
    #: How many files and folders could not be read, and so were not checked.
    unread: int = 0

    @property
    def all_clear(self) -> str:
        """What to say when there is no finding to show."""
        if not self.unread:
            return "Nothing is wrong."
        return (
            f"No findings in what was read, but {count(self.unread, 'file or folder', 'files or folders')} went unread."
        )
