"""What watching has to tell."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from pmm_desktop.home.programs import window_command
from pmm_desktop.review.alerts import Alert


class Standing(Struct, frozen=True):
    """How a vault is watched, told whenever that changes."""

    root: Path
    name: str
    is_watched: bool
    #: Why it is not, or what is not recorded.
    troubles: tuple[str, ...] = ()


class Alarm(Struct, frozen=True):
    root: Path
    name: str
    alert: Alert

    @property
    def key(self) -> tuple[Path, int]:
        """A later alarm with the same takes its place."""
        return self.root, self.alert.number

    @property
    def title(self) -> str:
        return f"{self.name} {'has lost memory' if self.alert.harm.lost else 'is over its limit'}"

    @property
    def command(self) -> list[str]:
        """What opens it in Review."""
        return [*window_command(), str(self.root), "--alert", str(self.alert.number)]


#: It is called from several threads.
Tell = Callable[[Standing | Alarm], object]
