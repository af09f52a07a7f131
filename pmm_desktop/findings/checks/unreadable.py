"""The check for notes and folders that exist but that the app can't read."""

from pmm_desktop.agents.agent import REMEMBERED
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Severity
from pmm_desktop.problems import Problem, Stage
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.vault import Vault, git_index

#: A folder that can't be listed is judged by the role that these files would have in it.
_TYPICAL_FILES = ("MEMORY.md", "note.md")


@check(
    id="unreadable",
    title="Memory that can't be read",
    severity=Severity.URGENT,
    rank=50,
    advice="Until it can be read, it is not checked, searched or snapshotted.",
    needs=(Stage.FILES, git_index),
)
def unreadable(vault: Vault) -> Found:
    """A note or a folder of memory that is too large, not permitted, a link out of the folder, a pointer or an
    unfetched submodule
    """
    layout = vault.layout
    for refusal in refusals(vault):
        path = refusal.file.rstrip("/")
        files = [path] if layout.lists(refusal.file) else [f"{path}/{name}" for name in _TYPICAL_FILES]
        if not REMEMBERED.isdisjoint(map(layout.role, files)):
            yield Finding(Passage(refusal.file, 1), refusal.message)


def refusals(vault: Vault) -> list[Problem]:
    """Return a problem for each file or folder that exists but that the app can't read, such as an empty submodule."""
    unfetched = [fault for fault in vault.history.temporary_problems if fault.file in vault.listing.empty_folders]
    return [*vault.listing.refusals, *unfetched]
