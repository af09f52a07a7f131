"""List what an agent is given in a vault's project, in its order, and say whether it is given a line."""

import os
from collections.abc import Iterator
from pathlib import Path

from pmm_desktop.agents.agent import REMEMBERED, Agent, Role, is_outside
from pmm_desktop.agents.gathering import WHEN_OPENED
from pmm_desktop.agents.limits import Allowance, Unloaded
from pmm_desktop.agents.source import Loads, Source
from pmm_desktop.files.documents import Document
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.text.decoding import display_name
from pmm_desktop.vault.cache import cached, cached_per_note
from pmm_desktop.vault.vault import Vault


def agents_at_work(vault: Vault) -> list[Agent]:
    """The agents that work in a vault's project. The first is the vault's own, unless that is given nothing."""
    agent, *guests = vault.layout.agents
    return guests if guests and not agent.sources else [agent, *guests]


def agent_with_id(vault: Vault, agent_id: str) -> Agent:
    """Return one of the agents that work in the project. An empty id means the first."""
    working = agents_at_work(vault)
    if found := next((agent for agent in working if agent_id.strip().lower() in ("", agent.id)), None):
        return found
    raise PmmError(f"{agent_id} doesn't work in this project. These do: {', '.join(agent.id for agent in working)}.")


def sources_of(vault: Vault, agent: Agent) -> list[Source]:
    """An agent's sources, and then the other notes that it may open."""
    return [*agent.sources, *_other_notes(vault, agent)]


def loading_of(vault: Vault, path: str, line: int = 0) -> Loads | None:
    """Whether the agent is given a line, or with 0 a file. None for a vault that no agent loads anything from."""
    source = source_at(vault, path)
    cut = unloaded_lines(vault).get(path)
    if source and source.loads is Loads.START and line and not source.listing:
        is_counted = line in _counted_lines(vault, vault.documents[path])
        return Loads.START if is_counted and not (cut and cut.first <= line <= cut.last) else Loads.NEVER
    return (Loads.ON_DEMAND if source.listing else source.loads) if source else None


def reason_for(vault: Vault, source: Source, line: int) -> str:
    """Say in a few words why the agent is given a line of a source, or isn't. Line 0 stands for the file."""
    if source.listing:
        return "When the agent uses the skill"
    if loading_of(vault, source.path, line) is not source.loads:
        is_counted = line in _counted_lines(vault, vault.documents[source.path])
        return "Past the cut" if is_counted else "Comments and front matter are left out"
    for agent in agents_at_work(vault) if source.loads is not Loads.START else ():
        if (other := agent.source_at.get(source.path)) and other.loads is Loads.START:
            return f"{source.reason}, but {agent.name} is given it"
    return source.reason


def source_at(vault: Vault, path: str) -> Source | None:
    """The source for one of today's notes, from the first agent that lists it. Any other note is read on demand."""
    working = [agent for agent in agents_at_work(vault) if agent.sources or not agent.is_note_app]
    if path not in vault.documents or not working:
        return None
    listed = (agent.source_at[path] for agent in working if path in agent.source_at)
    return next(listed, None) or _as_source(vault, path, working[0])


@cached(Stage.FILES)
def unloaded_lines(vault: Vault) -> dict[str, Unloaded]:
    return vault.layout.unloaded(vault.documents, vault.text_of)


@cached(Stage.FILES)
def allowances(vault: Vault) -> dict[str, Allowance]:
    return vault.layout.allowances(vault.documents, vault.text_of)


@cached_per_note
def _counted_lines(vault: Vault, note: Document) -> frozenset[int]:
    """The numbers of the lines that the agent doesn't strip from a file, as it may comments."""
    agent = next((agent for agent in agents_at_work(vault) if note.path in agent.source_at), vault.layout.agent)
    return frozenset(agent.counted_lines(vault.text_of(note.path)))


def _other_notes(vault: Vault, agent: Agent) -> Iterator[Source]:
    """Yield the memory that the agent may open. Another coding agent's memory is none of its business."""
    own = vault.layout.agent
    if agent is own or not own.is_coding_agent:
        notes = vault.documents.values() if agent.sources or not own.is_note_app else ()
        paths = (note.path for note in notes if note.role in REMEMBERED and not is_outside(note.path))
        others = {path for other in vault.layout.agents for path in other.source_at}
        yield from (_as_source(vault, path, agent) for path in paths if path not in others)


def _as_source(vault: Vault, path: str, agent: Agent) -> Source:
    location = display_name(Path(os.path.normpath(vault.root / path)).as_posix())
    folder = next((folder for folder in agent.folders if path.startswith(folder)), None)
    index = agent.source_at.get(f"{folder}MEMORY.md") if agent.follows_index else None
    if index and index.loads is Loads.NEVER and vault.role(path) is not Role.REFERENCE:
        return Source(location, Loads.NEVER, index.reason, path)
    own = vault.layout.agent
    return Source(location, Loads.ON_DEMAND, WHEN_OPENED if agent is own else f"When it asks {own.name}", path)
