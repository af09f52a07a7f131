"""`pmm mcp`."""

from argparse import Namespace

from pmm_desktop.cli.vaults import chosen_vaults
from pmm_desktop.mcp_server.server import serve


def mcp(options: Namespace) -> None:
    serve(chosen_vaults(options), options.transcripts)
