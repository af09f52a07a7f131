"""Apply a repair's planned file edits to an open vault, and undo or redo them."""

from contextlib import suppress

from msgspec.structs import replace

from pmm_desktop.problems import PmmError, Stage, finish
from pmm_desktop.repair.repairs import Outcome, Plan
from pmm_desktop.repair.writer import Writer
from pmm_desktop.storage.redaction import Redaction
from pmm_desktop.storage.undo_log import Write
from pmm_desktop.vault.vault import Vault


def apply(vault: Vault, plan: Plan) -> Outcome:
    if not plan.edits:
        raise PmmError("That would change nothing.")
    outcome = _writer_after_snapshot(vault).apply(plan)
    accepted = {one.proposal: {at: dict(one.own_texts).get(at) for at in one.edits} for one in plan.accepted}
    with suppress(PmmError):  # The write is done, and must not seem to have failed.
        vault.proposals.note_write(outcome.write.number, accepted)
    return outcome


def undo(vault: Vault, number: int | None = None) -> Outcome:
    """Undo the repair with this number in the undo log, or by default the last one."""
    return _reverse(vault, number, undo=True)


def redo(vault: Vault, number: int | None = None) -> Outcome:
    return _reverse(vault, number, undo=False)


def writes(vault: Vault) -> list[Write]:
    """Return the repairs that can be undone or redone, oldest first."""
    return vault.undo_log.writes()


def writer_of(vault: Vault, redaction: Redaction | None = None) -> Writer:
    """Return the `Writer` that applies repairs to a vault. `redaction` overrides which text its undo log leaves out."""
    layout = replace(vault.layout, redaction=redaction) if redaction else vault.layout
    return Writer(layout, vault.protection, vault.listing, vault.undo_log)


def _reverse(vault: Vault, number: int | None, *, undo: bool) -> Outcome:
    outcome = _writer_after_snapshot(vault).reverse(number, undo=undo)
    with suppress(PmmError):
        vault.proposals.note_reversal(outcome.write.number, is_undone=undo)
    return outcome


def _writer_after_snapshot(vault: Vault) -> Writer:
    """Try to snapshot the vault, then return its repair writer. If the snapshot fails, the undo log suffices."""
    vault.need(Stage.FILES)
    finish(vault.loader.try_snapshot())
    vault.loader.snapshot_shared_files()
    return writer_of(vault)
