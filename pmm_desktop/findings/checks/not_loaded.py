"""Lines that are on disk, but past the limit of what the agent loads."""

from pmm_desktop.context.given import unloaded_lines
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity, ShowBudget
from pmm_desktop.problems import Stage
from pmm_desktop.text.parsing.identity import short_id
from pmm_desktop.text.passage import Passage
from pmm_desktop.text.phrasing import count
from pmm_desktop.vault.vault import Vault


@check(
    id="not-loaded",
    title="Never loaded",
    severity=Severity.URGENT,
    rank=60,
    advice="Move detail into files of its own and leave a line that points to each.",
    needs=(Stage.FILES,),
)
def not_loaded(vault: Vault) -> Found:
    """Lines that the agent never loads, because their file, or all loaded files together, are over
    [the size limit](context.md#load-limits). They are shaded when you open the note
    """
    for path, cut in unloaded_lines(vault).items():
        if not cut.is_meant:
            lines = f"Lines {cut.first:,}–{cut.last:,} are" if cut.last > cut.first else f"Line {cut.first:,} is"
            cut_text = "\n".join(vault.text_of(path).split("\n")[cut.first - 1 : cut.last])
            yield Finding(
                Passage(path, cut.first),
                f"{lines} never loaded: {cut.reason}.",
                key=f"{path} {short_id(cut_text)}",
                fixes=(Fix("Make room", ShowBudget()),),
                headline=f"{count(cut.last - cut.first + 1, 'line')} of {path} never loaded",
            )
