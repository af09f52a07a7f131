"""`pmm promote` makes a phrase a project in the vault's settings."""

from typing import Annotated

from msgspec.structs import replace

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Loader, Option, action
from pmm_desktop.cli.running import work_out
from pmm_desktop.problems import PmmError
from pmm_desktop.text.phrasing import count


@action()
def promote(
    loader: Loader,
    phrase: Annotated[str, Option("an emerging project, or any other phrase", "PHRASE")],
    *,
    name: Annotated[str | None, Option("default: the phrase")] = None,
) -> None:
    """Make a phrase a project, with a pocket in the attention map, in .pmm-desktop.toml."""
    from pmm_desktop.files.settings import FILE_NAME
    from pmm_desktop.graph.attention.candidates import CONVINCING_SESSIONS
    from pmm_desktop.graph.attention.of_vault import candidate, matching
    from pmm_desktop.repair import settings

    loader.run(settings.settings)  # A broken file is this command's one-line error, not a warning and then an error.
    found = work_out(loader, candidate, phrase)
    sessions = len(found.recurring.days)
    if not sessions and not found.files:
        raise PmmError(f"“{phrase}” is in no journal and no file name.")
    pocket = found.pocket if name is None else replace(found.pocket, name=name.strip())
    loader.run(settings.promote, found.recurring.phrase, pocket)
    if sessions < CONVINCING_SESSIONS:
        terminal.warn(f"It appears in only {count(sessions, 'session')}, which may be chance.")
    files = loader.run(matching, list(pocket.patterns))
    terminal.say(f"Added {pocket.name} to {FILE_NAME}, with {count(len(files), 'file')}.")
