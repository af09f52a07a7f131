"""Records the user's consent to watching, and starts the tray. The tray exits by itself when consent ends."""

from pmm_desktop.problems import PmmError
from pmm_desktop.service.home.programs import start, tray_command
from pmm_desktop.storage.running import Program
from pmm_desktop.ui.login import add_missing_variables, set_start_at_login, starts_at_login
from pmm_desktop.ui.state import WindowState

TERMS = (
    "You are told when a file that an agent loads loses text or passes its limit, and private snapshots let you put "
    "it back. Transcripts are read only where you allow it. Nothing leaves this computer."
)


class Watching:
    def __init__(self, state: WindowState) -> None:
        self._state = state

    def choose(self, *, is_on: bool, at_login: bool) -> None:
        self._state.prefer(watching=is_on)
        try:
            if (is_on and at_login) != starts_at_login():
                set_start_at_login(is_on and at_login)
        except PmmError as error:
            self._state.complain(str(error))
        self.start_if_wanted()

    def start_if_wanted(self) -> None:
        if self._state.preferences.watching:
            add_missing_variables()
        try:
            if self._state.preferences.watching and not Program.WATCHER.is_running:
                start(tray_command())
        except OSError as error:
            self._state.complain(f"Watching can't be started: {error.strerror}.")
