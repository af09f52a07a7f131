"""Write a plan to an open vault, and undo or redo it."""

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
    return _writer_after_snapshot(vault).apply(plan)


def undo(vault: Vault, number: int | None = None) -> Outcome:
    """Undo one of `writes`, by default the last."""
    return _writer_after_snapshot(vault).reverse(number, undo=True)


def redo(vault: Vault, number: int | None = None) -> Outcome:
    return _writer_after_snapshot(vault).reverse(number, undo=False)


def writes(vault: Vault) -> list[Write]:
    """The repairs that can be undone or redone, oldest first."""
    return vault.undo_log.writes()


def writer_of(vault: Vault, redaction: Redaction | None = None) -> Writer:
    """Give `redaction` to keep more text out of the undo log than has been forgotten so far."""
    layout = replace(vault.layout, redaction=redaction) if redaction else vault.layout
    return Writer(layout, vault.protection, vault.listing, vault.undo_log)


def _writer_after_snapshot(vault: Vault) -> Writer:
    """A snapshot that fails doesn't stop the write, since the undo log keeps the old files too."""
    vault.need(Stage.FILES)
    finish(vault.loader.try_snapshot())
    return writer_of(vault)
