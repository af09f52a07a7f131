"""`pmm sessions`."""

import time
from argparse import Namespace
from collections import Counter
from typing import Any

import msgspec

from pmm_desktop.cli import terminal
from pmm_desktop.cli.loading import load
from pmm_desktop.credentials.mask import UNMASKED
from pmm_desktop.workspace import Workspace

_NOT_ALLOWED = "Transcripts are read only with your consent. Add --transcripts DIR, or allow it in the window."
_NONE_FOUND = "No transcript there has a call on this vault's files."


def sessions(workspace: Workspace, options: Namespace) -> None:
    if options.erase:
        workspace.erase_transcripts()
        # A search for credentials would build the index that has just been erased.
        terminal.say("What was kept from transcripts is erased, and they are no longer read.", mask=UNMASKED)
        return
    load(workspace, history=False)
    report, status = workspace.sessions_json(), workspace.summary().transcripts
    if not status.sessions:
        terminal.warn(_NONE_FOUND if status.are_read else _NOT_ALLOWED)
    if options.json:
        terminal.write(report)
    else:
        terminal.say("\n".join(map(_session_text, msgspec.json.decode(report)["sessions"])) or "No sessions.")


def _session_text(session: dict[str, Any]) -> str:
    start = time.strftime("%Y-%m-%d %H:%M", time.localtime(session["start"]))
    lines = [f"{start}  {session['id'][:8]}  {'(automatic) ' * session['automatic']}{session['title']}".rstrip()]
    done = Counter((access["action"], access["file"]) for access in session["accesses"])
    lines += [f"  {action:7}{file}{f' ({times} times)' if times > 1 else ''}" for (action, file), times in done.items()]
    return "\n".join(lines)
