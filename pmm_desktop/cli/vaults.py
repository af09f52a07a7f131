"""Which vaults a command is about, and `pmm vaults`."""

import os
from argparse import Namespace
from pathlib import Path

from pmm_desktop.cli import terminal
from pmm_desktop.files.roots import find_root, is_too_broad
from pmm_desktop.problems import PmmError
from pmm_desktop.service.home.listing import ListedVault, Reach, given_vaults, looked_into, shown_vaults, strandings
from pmm_desktop.service.home.wording import stranding_text, tidy_path

_NONE = "No vault was found in the agents' usual places, and none has been added."


def named_root(folder: Path, options: Namespace) -> Path:
    if is_too_broad(root := find_root(folder)) and not options.force:
        raise PmmError(f"{root} is a home or system folder. Name the vault inside it, or add --force.")
    return root


def chosen_vaults(options: Namespace) -> list[ListedVault] | None:
    """None if no folder was named."""
    if options.transcripts and not options.folders:
        raise PmmError("--transcripts needs a FOLDER, to say whose they are.")
    return given_vaults(named_root(folder, options) for folder in options.folders) or None


def vaults(options: Namespace) -> None:
    listed = shown_vaults()
    stranded = strandings(listed)
    for vault in listed:
        if vault.reach is not Reach.THERE:
            terminal.warn(f"{vault.root}: {vault.reach.trouble}")
    listed = looked_into([vault for vault in listed if vault.reach is not Reach.GONE])
    if options.json:
        rows = [
            {
                "path": os.fsencode(vault.root).decode(errors="replace"),
                "name": vault.name,
                "agent": vault.agent.id,
                "stranded": vault.root in stranded,
            }
            for vault in listed
        ]
        terminal.write_json({"vaults": rows})
        return
    lines, width = [], max((len(vault.name) for vault in listed), default=0)
    for vault in listed:
        lines.append(f"{vault.name:{width}}  {vault.agent.id:12}  {tidy_path(vault.root)}")
        lines += [f"  {stranding_text(stranded[vault.root])}"] if vault.root in stranded else []
    terminal.say("\n".join(lines) or _NONE)
