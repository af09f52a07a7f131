"""`pmm snapshot` saves a private copy of the notes as they are now."""

from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Loader, Option, action
from pmm_desktop.cli.running import warn_of_problems
from pmm_desktop.credentials.mask import UNMASKED
from pmm_desktop.problems import Stage
from pmm_desktop.storage.preferences import load_preferences
from pmm_desktop.text.decoding import display_name


@action()
def snapshot(
    loader: Loader,
    *,
    purge_protected: Annotated[bool, Option("first erase, from all snapshots, whatever seems to be protected")] = False,
    not_renamed: Annotated[str, Option("show a note that seemed to have become a protected file", "NOTE")] = "",
    drop_lost_text: Annotated[bool, Option("if they are over the cap, drop old lost text for good")] = False,
) -> None:
    """Record a private snapshot now."""
    from pmm_desktop.vault import snapshots

    load_preferences()  # If they can't be read, there is no knowing whether snapshots are allowed.
    if not_renamed:
        loader.run(snapshots.deny_rename, display_name(not_renamed))
    if purge_protected:
        loader.run(snapshots.purge_protected)
    terminal.follow(loader.load(Stage.FILES))
    recorded = loader.run(snapshots.record_snapshot)
    outcome = f"Recorded snapshot {recorded[:7]}." if recorded else "Nothing has changed since the last snapshot."
    if drop_lost_text:  # That may change the new snapshot's id.
        loader.run(snapshots.drop_lost_text)
        outcome = f"The snapshots now take {loader.run(snapshots.snapshot_size) / 2**20:,.1f} MB."
    warn_of_problems(loader)
    terminal.say(outcome, mask=UNMASKED)  # It has no text of the vault's, and a hook should not wait for a search.
