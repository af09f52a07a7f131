"""The messages that watching sends to the tray or to `pmm watch`: a vault's status, and alarms."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from pmm_desktop.credentials.mask import BY_SIGHT
from pmm_desktop.service.projects.programs import window_command
from pmm_desktop.storage.alert_log import BURST_SECONDS, Alert


class WatchStatus(Struct, frozen=True):
    """Whether a vault is being watched. A new status is sent whenever that changes."""

    root: Path
    name: str
    is_watched: bool
    #: Why the vault is not watched, or what is not being recorded.
    troubles: tuple[str, ...] = ()


class Alarm(Struct, frozen=True):
    """An alert, with credentials already masked, together with the vault that it is about."""

    root: Path
    name: str
    alert: Alert

    @property
    def key(self) -> tuple[Path, int]:
        """The vault's root and the alert's number. A later alarm with the same key replaces this alarm."""
        return self.root, self.alert.number

    @property
    def title(self) -> str:
        harm = self.alert.harm
        news = (
            "needs you" if harm.flagged else "has lost memory" if harm.lost or harm.unreadable else "is over its limit"
        )
        return f"{BY_SIGHT.text(self.name)} {news}"

    @property
    def command(self) -> list[str]:
        """The command that opens this alert in the window's Inbox."""
        return [*window_command(), str(self.root), "--alert", str(self.alert.number)]

    def repeats(self, other: "Alarm") -> bool:
        """Whether this alarm duplicates `other`, a recent alarm from another vault, as happens with nested vaults."""
        is_soon = self.alert.latest - other.alert.latest < BURST_SECONDS
        return self.root != other.root and is_soon and self.facts <= other.facts

    @property
    def facts(self) -> set[tuple[Path, int | None]]:
        harm = self.alert.harm
        whole_files = (*harm.cut, *harm.unreadable, *(one.file for one in harm.flagged.values()))
        facts = [*((file, entry) for entry, file in harm.lost.items()), *((file, None) for file in whole_files)]
        return {(self.root / file, entry) for file, entry in facts}


#: A callback for news, which is called from several threads.
Tell = Callable[[WatchStatus | Alarm], object]
