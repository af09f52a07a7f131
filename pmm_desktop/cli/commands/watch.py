"""`pmm watch` takes snapshots as notes change and reports losses, with no window."""

import signal
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Option, program
from pmm_desktop.cli.options import Force, Transcripts
from pmm_desktop.cli.running import named_root, refuse_transcripts
from pmm_desktop.problems import PmmError
from pmm_desktop.service.watching.news import Alarm, WatchStatus
from pmm_desktop.storage.preferences import Preferences, load_preferences, update_preferences


@program()
def watch(
    folders: Annotated[tuple[Path, ...], Option("default: all of pmm vaults", "FOLDER", Path)] = (),
    *,
    force: Force = False,
    transcripts: Transcripts = None,
) -> None:
    """Snapshot vaults as they change, and tell of losses, until stopped."""
    from pmm_desktop.service.projects.listing import given_vaults, shown_vaults
    from pmm_desktop.service.watching.notifying import Notifier
    from pmm_desktop.service.watching.watch import Watch

    preferences = load_preferences()  # If they can't be read, there is no knowing whether snapshots are allowed.
    notifier = Notifier()

    def tell(news: WatchStatus | Alarm) -> None:
        if isinstance(news, Alarm):
            with suppress(PmmError):
                if load_preferences().notifications:
                    notifier.notify(news)
        with suppress(BrokenPipeError):  # Watching goes on when nobody reads of it.
            _print(news)

    if not folders:
        refuse_transcripts(transcripts)
    only = given_vaults(named_root(folder, force=force) for folder in folders) or None
    vaults = Watch(tell, only, transcripts)
    for vault in only or ():
        if preferences.of(vault.root).is_hidden:  # Naming it brings it back, as opening it does.
            update_preferences(partial(Preferences.with_vault, root=vault.root, is_hidden=False))
    if not (only or shown_vaults()):
        terminal.warn("No vault was found. Any that appears in an agent's usual places will be watched.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        vaults.run()


def _print(news: WatchStatus | Alarm) -> None:
    now = time.strftime("%Y-%m-%d %H:%M:%S")
    if isinstance(news, Alarm):
        terminal.say(f"{now}  {news.name}: {news.alert.harm}")
        return
    for trouble in news.troubles:
        terminal.warn(f"{news.root}: {trouble}")
    if news.is_watched:
        terminal.say(f"{now}  Watching {news.name}, in {news.root}")
