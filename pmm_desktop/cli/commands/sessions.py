"""`pmm sessions` lists the agent's conversations that used the vault."""

import time
from collections import Counter
from typing import Annotated

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Json, Loader, Option, action
from pmm_desktop.cli.options import AsJson
from pmm_desktop.cli.running import work_out
from pmm_desktop.credentials.mask import UNMASKED

_NOT_ALLOWED = "Transcripts are read only with your consent. Add --transcripts DIR, or allow it in the window."
_NONE_FOUND = "No transcript there has a call on this vault's files."


@action()
def sessions(
    loader: Loader,
    *,
    json: AsJson = False,
    erase: Annotated[bool, Option("erase what was kept from them, and stop reading them")] = False,
) -> None:
    """List the sessions that used the vault, from the agent's transcripts."""
    from pmm_desktop.context.of_vault import sessions_json
    from pmm_desktop.vault.erasing import erase_transcripts

    if erase:
        loader.run(erase_transcripts)
        # A search for credentials would build the index that has just been erased.
        terminal.say("What was kept from transcripts is erased, and they are no longer read.", mask=UNMASKED)
        return
    result = work_out(loader, sessions_json)
    if not result["sessions"]:
        terminal.warn(_NONE_FOUND if loader.run(lambda vault: vault.transcripts.are_read) else _NOT_ALLOWED)
    if json:
        terminal.write_json(result)
    else:
        terminal.say("\n".join(map(_session_text, result["sessions"])) or "No sessions.")


def _session_text(session: Json) -> str:
    start = time.strftime("%Y-%m-%d %H:%M", time.localtime(session["start"]))
    lines = [f"{start}  {session['id'][:8]}  {'(automatic) ' * session['automatic']}{session['title']}".rstrip()]
    done = Counter((access["action"], access["file"]) for access in session["accesses"])
    lines += [f"  {action:7}{file}{f' ({times} times)' if times > 1 else ''}" for (action, file), times in done.items()]
    return "\n".join(lines)
