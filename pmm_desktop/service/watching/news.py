"""What watching has to tell."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from pmm_desktop.credentials.mask import BY_SIGHT
from pmm_desktop.service.home.programs import window_command
from pmm_desktop.storage.alert_log import BURST_SECONDS, Alert


class WatchStatus(Struct, frozen=True):
    """How a vault is watched, told whenever that changes."""

    root: Path
    name: str
    is_watched: bool
    #: Why it is not, or what is not recorded.
    troubles: tuple[str, ...] = ()


class Alarm(Struct, frozen=True):
    """An alert, which its worker has masked, with the vault that it is about."""

    root: Path
    name: str
    alert: Alert

    @property
    def key(self) -> tuple[Path, int]:
        """A later alarm with the same takes its place."""
        return self.root, self.alert.number

    @property
    def title(self) -> str:
        is_loss = self.alert.harm.lost or self.alert.harm.unreadable
        return f"{BY_SIGHT.text(self.name)} {'has lost memory' if is_loss else 'is over its limit'}"

    @property
    def command(self) -> list[str]:
        """What opens it in Review."""
        return [*window_command(), str(self.root), "--alert", str(self.alert.number)]

    def repeats(self, other: "Alarm") -> bool:
        """Whether another vault has just said all of this, of the same files."""
        is_soon = self.alert.latest - other.alert.latest < BURST_SECONDS
        return self.root != other.root and is_soon and self.facts <= other.facts

    @property
    def facts(self) -> set[tuple[Path, int | None]]:
        harm = self.alert.harm
        whole_files = harm.cut + harm.unreadable
        facts = [*((file, entry) for entry, file in harm.lost.items()), *((file, None) for file in whole_files)]
        return {(self.root / file, entry) for file, entry in facts}


#: It is called from several threads.
Tell = Callable[[WatchStatus | Alarm], object]
