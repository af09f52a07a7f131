"""The line that gives an agent `pmm mcp`."""

import shlex
import subprocess
import sys

from PySide6.QtGui import QGuiApplication

from pmm_desktop.agents import AGENTS
from pmm_desktop.agents.agent import Agent
from pmm_desktop.home.programs import pmm_command
from pmm_desktop.ui.state import WindowState

_SERVER = "pmm-desktop"
MCP_AGENTS = [agent for agent in AGENTS if agent.mcp_registration(_SERVER, ["pmm"], is_for_all=True)]


def copy_mcp_line(state: WindowState, agent: type[Agent]) -> None:
    """For the vault that is open, or on Home for all."""
    server = [*pmm_command(), "mcp", *([str(state.root)] if state.root else [])]
    command = agent.mcp_registration(_SERVER, server, is_for_all=not state.root)
    QGuiApplication.clipboard().setText((subprocess.list2cmdline if sys.platform == "win32" else shlex.join)(command))
    where, what = ("the agent's project", state.vault_name) if state.root else ("a terminal", "every vault on Home")
    state.tell(f"Copied. Run it in {where}, and {agent.name} can ask about {what}.")
