"""Copies to the clipboard the shell command that registers `pmm mcp` with an agent."""

import shlex
import subprocess
import sys

from pmm_desktop.agents import AGENTS, usual_vaults
from pmm_desktop.agents.agent import Agent
from pmm_desktop.service.projects.programs import pmm_command
from pmm_desktop.service.projects.wording import tidy_path
from pmm_desktop.ui.state import WindowState
from pmm_desktop.ui.widgets import copy_text

_SERVER = "pmm-desktop"
MCP_AGENTS = [agent for agent in AGENTS if agent.mcp_registration(_SERVER, ["pmm"])]


def copy_mcp_line(state: WindowState, agent: type[Agent]) -> None:
    """Copy to the clipboard the shell command that registers `pmm mcp` with an agent.

    If the agent starts MCP servers in its project's folder, the command serves that project's memory. Otherwise it
    serves the open vault or, with none open, the agent's only vault.
    """
    if agent.starts_servers_in_project:
        _copy(state, agent, [], "the memory of the project that it works in")
        return
    roots = {state.root} if state.root else {vault.folder.resolve() for vault in usual_vaults() if vault.agent is agent}
    if len(roots) == 1:
        root = roots.pop()
        _copy(state, agent, [str(root)], tidy_path(root))
    else:
        state.tell(f"Open the project that {agent.name} may ask about, and then copy the line.")


def copy_mcp_line_for_all(state: WindowState, agent: type[Agent]) -> None:
    _copy(state, agent, ["--all"], "every project in the sidebar, other agents' too")


def _copy(state: WindowState, agent: type[Agent], arguments: list[str], served: str) -> None:
    command = agent.mcp_registration(_SERVER, [*pmm_command(), "mcp", *arguments])
    copy_text((subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(command))
    state.tell(f"Copied. Run it in a terminal, and {agent.name} can ask about {served}.")
