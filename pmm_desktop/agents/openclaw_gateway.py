"""Correct the working folder that an OpenClaw transcript records.

It may be that of the gateway (OpenClaw's server process), although the tools ran in the agent's workspace.
"""

import os
import re
from pathlib import Path

from pmm_desktop.agents.openclaw import WORKSPACE_FOLDER
from pmm_desktop.agents.openclaw_config import workspace_of
from pmm_desktop.agents.tool_paths import HOME, absolute
from pmm_desktop.probing import call_with_timeout

#: Matches the usual folders of a gateway: a home or system folder, its state folder, or where it is installed.
_GATEWAY_FOLDER = re.compile(
    rf"{HOME.pattern}|\.|/|/app|[A-Z]:(?:/Windows/System32)?|.*/\.(?:openclaw[\w-]*|clawdbot|moltbot)|.*/node_modules/.*",
    re.IGNORECASE,
)
#: A folder with one of these is a workspace or a project, in which a session may really work.
_MARKS_OF_WORK = frozenset({"SOUL.md", "AGENTS.md", "MEMORY.md", "memory", ".git"})


def workspace_instead_of(logged_folder: str, transcript: str) -> str:
    """Return the agent's workspace, to replace a transcript's working folder that is really the OpenClaw server's.

    Return "" if `logged_folder` seems right, or if the path `transcript` is not below an `agents/ID` folder.
    """
    # Transcripts lie below STATE/agents/ID.
    agent = next((folder for folder in Path(transcript).parents if folder.parent.name == "agents"), None)
    if not agent or not _is_gateways(absolute(logged_folder, "")):
        return ""
    return absolute(os.path.realpath(workspace_of(agent.name, agent.parent.parent)), "")


def _is_gateways(folder: str) -> bool:
    if _GATEWAY_FOLDER.fullmatch(folder) or Path(folder) == Path.home():
        return True
    names = call_with_timeout(os.listdir, folder)
    return names is not None and _MARKS_OF_WORK.isdisjoint(names) and not WORKSPACE_FOLDER.search(f"{folder}/")
