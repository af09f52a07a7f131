"""Messages about vaults that both the window and `pmm` show."""

from pathlib import Path

from pmm_desktop.agents.agent import Stranding
from pmm_desktop.text.decoding import display_name

NO_TRAY = (
    "This desktop has no tray, so projects are watched only while the window is open. "
    "To watch them all the time, run pmm watch as a service."
)

NO_VAULTS = "No vault was found in the agents' usual places, and none has been added."


def tidy_path(folder: Path) -> str:
    home = Path.home()
    return display_name(str(Path("~", folder.relative_to(home)) if folder.is_relative_to(home) else folder))


def stranding_text(stranding: Stranding) -> str:
    cause = "Stranded: its project was renamed, moved or deleted, so the agent no longer loads it."
    return f"{cause} It seems to be in {tidy_path(stranding.project)} now." if stranding.project else cause
