"""Compare what the agent should be given at the start with what its latest transcript says that it was given."""

import os
from collections.abc import Iterator
from pathlib import Path

from pmm_desktop.agents.agent import Agent
from pmm_desktop.agents.source import Loads
from pmm_desktop.context.budget import Difference, Given, LastStart
from pmm_desktop.vault.vault import Vault


def last_start_of(vault: Vault, agent: Agent, sources: list[Given]) -> LastStart | None:
    """None if the user hasn't allowed reading transcripts, or none of them records a start."""
    if not (vault.transcripts.are_read and vault.layout.project) or agent.is_subagent(vault.root):
        return None
    from pmm_desktop.agents.recorded_start import last_start  # Other vaults open sooner without the readers.

    host = agent.runner
    folders = vault.transcripts.folders if agent is vault.layout.agent else host.transcript_folders(vault.root)
    if not (start := last_start(host.id, folders, vault.layout.project)):
        return None
    was_cut = {os.path.realpath(location): file.is_cut for location, file in start.files.items()}
    # PMM's hook prints its files, and so they are not among those that a transcript lists.
    listed = [
        given
        for given in sources
        if not (given.source.listing or (agent.dialect(given.source.path) and agent is not host))
    ]
    return LastStart(start.time, list(_differences(listed, was_cut, start.time)))


def _differences(listed: list[Given], was_cut: dict[str, bool], time: int) -> Iterator[Difference]:
    expected = {os.path.realpath(given.source.location): given for given in listed if given.source.loads is Loads.START}
    for location in was_cut.keys() - expected.keys():
        change = ", and is gone now" if not os.path.exists(location) else ", and should not be by today's files"
        yield Difference(Path(location).as_posix(), f"It was given{change}.")
    for location, given in expected.items():
        is_cut = bool(given.file and given.file.unloaded)
        # A file that was saved since then is expected to differ.
        if not given.tokens or not os.path.exists(location) or os.stat(location).st_mtime > time:
            continue
        if location not in was_cut:
            yield Difference(given.source.location, "It was not given, though it should be.")
        elif was_cut[location] != is_cut:
            wording = "It was cut, though it should fit." if was_cut[location] else "It was given whole."
            yield Difference(given.source.location, wording)
