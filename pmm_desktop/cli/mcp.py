"""`pmm mcp`."""

from argparse import Namespace
from pathlib import Path

from pmm_desktop.cli.mcp_server.server import serve
from pmm_desktop.cli.vaults import chosen_vaults
from pmm_desktop.problems import PmmError
from pmm_desktop.service.home.belonging import vaults_of
from pmm_desktop.service.home.listing import ListedVault, Reach, shown_vaults

_NO_VAULT = (
    "No memory belongs to the folder that this server was started in. The user can name a vault in the line that "
    "registers the server, as `pmm mcp FOLDER`, or serve every agent's memory with `pmm mcp --all`."
)


def mcp(options: Namespace) -> None:
    if options.all and options.folders:
        raise PmmError("--all serves every vault, so it takes no FOLDER.")
    if given := chosen_vaults(options):
        serve(lambda: given, options.transcripts)
    elif options.all:
        serve(lambda: [vault for vault in shown_vaults() if vault.reach is not Reach.GONE])
    else:
        serve(_callers_vaults, first_is_default=True)


def _callers_vaults() -> list[ListedVault]:
    """They are looked for at each call, since an agent may make its memory after it has started the server."""
    try:
        vaults = vaults_of(Path.cwd())
    except OSError as error:
        raise PmmError(_NO_VAULT) from error
    if not vaults:
        raise PmmError(_NO_VAULT)
    return vaults
