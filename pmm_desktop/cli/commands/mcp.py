"""`pmm mcp` starts the MCP server, which lets an agent read vaults."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pmm_desktop.cli.command import Option, program
from pmm_desktop.cli.options import Force, Transcripts
from pmm_desktop.cli.running import named_root, refuse_transcripts
from pmm_desktop.problems import PmmError

if TYPE_CHECKING:
    from pmm_desktop.service.projects.listing import ListedVault

_NO_VAULT = (
    "No memory belongs to the folder that this server was started in. The user can name a vault in the line that "
    "registers the server, as `pmm mcp FOLDER`, or serve every agent's memory with `pmm mcp --all`."
)


@program()
def mcp(
    folders: Annotated[tuple[Path, ...], Option("default: the memory of the working folder", "FOLDER", Path)] = (),
    *,
    all: Annotated[bool, Option("serve all of pmm vaults, so also other agents' memory")] = False,
    force: Force = False,
    transcripts: Transcripts = None,
) -> None:
    """Let an agent read vaults and propose changes, by MCP on standard input and output."""
    from pmm_desktop.cli.mcp_server.server import serve
    from pmm_desktop.service.projects.listing import Reach, given_vaults, shown_vaults

    if all and folders:
        raise PmmError("--all serves every vault, so it takes no FOLDER.")
    if folders:
        given = given_vaults(named_root(folder, force=force) for folder in folders)
        serve(lambda: given, transcripts)
        return
    refuse_transcripts(transcripts)
    if all:
        serve(lambda: [vault for vault in shown_vaults() if vault.reach is not Reach.GONE])
    else:
        serve(_callers_vaults, first_is_default=True)


def _callers_vaults() -> list["ListedVault"]:
    """Return the vaults that hold the working folder's memory. Not cached, since an agent may create one later."""
    from pmm_desktop.service.projects.belonging import vaults_of

    try:
        vaults = vaults_of(Path.cwd())
    except OSError as error:
        raise PmmError(_NO_VAULT) from error
    if not vaults:
        raise PmmError(_NO_VAULT)
    return vaults
