"""`pmm vaults` lists the vaults on this computer."""

import os
from typing import TYPE_CHECKING

from pmm_desktop.cli import terminal
from pmm_desktop.cli.command import Json, program
from pmm_desktop.cli.mcp_server.bounds import bounded
from pmm_desktop.cli.options import AsJson
from pmm_desktop.text.decoding import display_name

if TYPE_CHECKING:
    from pmm_desktop.agents.agent import Stranding
    from pmm_desktop.cli.mcp_server.vaults import ServedVaults

_MOST_FOR_AN_AGENT = 100


def _vaults(served: "ServedVaults") -> Json:
    """List the memory folders that can be asked about, each with its name, path, agent and project folder."""
    rows = [
        {
            "name": one.name,
            "path": display_name(str(one.root)),
            "agent": one.agent.id,
            "project": one.project and display_name(str(one.project)),
        }
        for one in served.all()
    ]
    return bounded({"vaults": rows}, _MOST_FOR_AN_AGENT)


@program(tool=_vaults)
def vaults(*, json: AsJson = False) -> None:
    """List every vault that was found or added on this computer."""
    from pmm_desktop.service.projects.listing import Reach, looked_into, shown_vaults, strandings
    from pmm_desktop.service.projects.wording import NO_VAULTS, stranding_text, tidy_path

    listed = shown_vaults()
    stranded = {root: stranding for root, stranding in strandings(listed).items() if not stranding.was_copied}
    for vault in listed:
        if vault.reach is not Reach.THERE:
            terminal.warn(f"{vault.root}: {vault.reach.trouble}")
    listed = looked_into([vault for vault in listed if vault.reach is not Reach.GONE])
    if json:
        rows = [
            {
                "path": os.fsencode(vault.root).decode(errors="replace"),
                "name": vault.name,
                "agent": vault.agent.id,
                "stranded": vault.root in stranded,
                "project": vault.project and os.fsencode(vault.project).decode(errors="replace"),
            }
            for vault in listed
        ]
        terminal.write_json({"vaults": rows})
        return
    lines, width = [], max((len(vault.name) for vault in listed), default=0)
    for vault in listed:
        lines.append(f"{vault.name:{width}}  {vault.agent.id:12}  {tidy_path(vault.root)}")
        lines += (
            [f"  {stranding_text(stranded[vault.root])} {_advice(stranded[vault.root])}"]
            if vault.root in stranded
            else []
        )
    terminal.say("\n".join(lines) or NO_VAULTS)


def _advice(stranding: "Stranding") -> str:
    from pmm_desktop.service.projects.wording import tidy_path

    place = tidy_path(stranding.place) if stranding.place else "the memory folder that it has now"
    return f"Move it in the window, or copy these notes to {place}."
