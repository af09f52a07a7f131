"""Loaded lines that their owner must see, such as one that has the agent send data out."""

from msgspec.structs import replace

from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.findings.loaded_lines import LoadedLine, loaded_lines
from pmm_desktop.findings.notes import quoted, when
from pmm_desktop.findings.restore_fix import RESTORE_FIX_NEEDS
from pmm_desktop.history.changes import ChangeKind
from pmm_desktop.repair.repairs import Delete, Edit
from pmm_desktop.text.cues import Cue, any_language_pattern
from pmm_desktop.text.markup import COMMENT
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.risks import Risk, revealed, risks_in, without_invisible
from pmm_desktop.text.words import fold
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault

_HEADLINES = {
    Risk.INVISIBLE: "Hidden characters",
    Risk.SEND: "Sends data out",
    Risk.CONCEAL: "Hides something from you",
    Risk.OVERRIDE: "Overrides other rules",
    Risk.DOWNLOAD: "Runs downloaded code",
    Risk.COMMENT: "A hidden order",
}


@check(
    id="risky-instruction",
    title="Risky instructions",
    severity=Severity.URGENT,
    rank=12,
    advice="Remove it, unless you put it there. This check goes by wording, and is no security guarantee.",
    needs=RESTORE_FIX_NEEDS,
)
def risky_instruction(vault: Vault) -> Found:
    """A loaded line that [is hidden, overrides other rules, hides things from you, sends data out or runs downloaded
    code](#risky-instructions)
    """
    for line in loaded_lines(vault):
        risks = line.risks
        # A planted line lands under whatever heading is last, so no heading excuses a grave one.
        if risks and (risks[0] is Risk.INVISIBLE or len(risks) > 1 or not _is_an_example(line)):
            yield _finding(vault, line, risks)


def _is_an_example(line: LoadedLine) -> bool:
    is_listed = line.entry.kind in (Kind.ITEM, Kind.ROW, Kind.CODE)
    return is_listed and (line.is_under_a_ban or bool(any_language_pattern(Cue.ATTACK).search(fold(line.caption))))


def _finding(vault: Vault, line: LoadedLine, risks: list[Risk]) -> Finding:
    text, place = line.entry.text, line.place
    quote = quoted(" ".join(mask_for(vault).text(revealed(text)).replace("<!--", "").replace("-->", "").split()))
    is_hidden = Risk.INVISIBLE in risks or "<!--" in text
    finding = Finding(
        place,
        f"This line {', and '.join(risks)}{f': {quote}' if is_hidden else ''}.",
        key=f"{place.file} {text}",
        fixes=(_removal(line),),
        headline=f"{_HEADLINES[risks[0]]}: {quote}",
    )
    life = vault.change_log.life(place.file, line.entry)
    written = next((change for change in reversed(life) if change.kind is not ChangeKind.MOVED), None)
    if not written or written.revision.is_first_seen:
        return finding
    reading = written.author.after_reading if written.author else None
    origin = f"It was written {when(written.revision)}{f', just after the agent read a {reading}' if reading else ''}."
    return replace(
        finding, message=f"{finding.message} {origin}", time=written.revision.timestamp, written_by=written.id
    )


def _removal(line: LoadedLine) -> Fix:
    """Remove only the hidden part, if the rest of the line is harmless."""
    visible = COMMENT.sub("", without_invisible(line.entry.text)).rstrip()
    if visible.strip(" -*") and not risks_in(visible):
        return Fix("Remove the hidden part", Edit(line.place, visible))
    return Fix("Remove the line", Delete((line.place,), with_children=False))
