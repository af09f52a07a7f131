"""Suggest safe ways to shrink what an agent is given at the start. None takes out a rule or an index's links."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pmm_desktop.agents.agent import Agent
from pmm_desktop.agents.gathering import PROJECT_REFERENCE_FOLDER
from pmm_desktop.agents.source import Loads, Source
from pmm_desktop.context.given import agent_with_id
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair.above_cut import rules_past_the_cut
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.planning import carry_out
from pmm_desktop.repair.repairs import Room, Suggestion
from pmm_desktop.repair.ways.copies import copies
from pmm_desktop.repair.ways.finished import finished_plans
from pmm_desktop.repair.ways.imports import needless_imports
from pmm_desktop.repair.ways.index_lines import long_index_lines
from pmm_desktop.repair.ways.loaded import Way, loaded_files
from pmm_desktop.repair.ways.reference import reference_prose
from pmm_desktop.repair.writing import writer_of
from pmm_desktop.text.decoding import to_text
from pmm_desktop.text.token_count import estimate_tokens
from pmm_desktop.vault.vault import Vault


def room(vault: Vault, agent_id: str = "") -> Room:
    """Return the ways to shrink what one of the project's agents is given, with the savings in its own tokens."""
    vault.need(Stage.FILES)
    agent = agent_with_id(vault, agent_id)
    start = [source for source in agent.sources if source.loads is Loads.START]
    ways = [replace(way, saves=round(way.saves * agent.runner.token_ratio)) for way in ways_to_make_room(vault, start)]
    paths = [source.path for source in start if source.path in vault.documents and not source.listing]
    return Room(
        ways,
        {path: rules_past_the_cut(vault, path) for path in paths},
        {path: _folders_for(agent, path) for path in paths},
    )


def _folders_for(agent: Agent, path: str) -> dict[str, str]:
    in_project, in_every_project = agent.reference_folders
    is_shared = agent.source_at[path].is_shared
    titles = {folder: "The agent's memory, which only you have" for folder in agent.folders[-1:] if not is_shared}
    if in_project and not is_shared:
        titles[in_project] = f"{PROJECT_REFERENCE_FOLDER}/ in the repository, for teammates too"
    usual = agent.folder_for_notes(path)
    return {usual: titles.get(usual) or usual or "The top folder"} | (titles if in_project or in_every_project else {})


def ways_to_make_room(vault: Vault, start: Sequence[Source]) -> list[Suggestion]:
    """Suggest how to shrink the sources that load at the `start`, which are in the agent's order.

    Those that are ticked come first, and then those that save the most.
    """
    vault.need(Stage.FILES)
    given = [source for source in start if not source.listing]
    files = loaded_files(vault, given)
    # Each kind claims the entries that it changes or relies on, and later kinds leave those alone.
    ways = [
        *needless_imports(files, given),
        *copies(vault, files),
        *finished_plans(vault, files),
        *long_index_lines(vault, files),
        *reference_prose(files),
    ]
    loaded = {source.path for source in given}
    found = [suggestion for way in ways for suggestion in _tried(vault, way, loaded)]
    return sorted(found, key=lambda suggestion: (not suggestion.is_ticked, -suggestion.saves))


def _tried(vault: Vault, way: Way, loaded: set[str]) -> Iterator[Suggestion]:
    """Make the repairs in a draft, and yield their suggestion if they can be made and save something."""
    draft = Draft(vault.layout, writer_of(vault).read)
    try:
        for repair in way.repairs:
            carry_out(vault, draft, repair)
    except PmmError:
        return
    edits = (edit for edit in draft.edits if edit.path in loaded)
    if (saves := way.unloads + sum(_tokens(edit.before) - _tokens(edit.after) for edit in edits)) > 0:
        yield Suggestion(way.text, way.path, saves, way.repairs, way.is_ticked)


def _tokens(data: bytes | None) -> int:
    return estimate_tokens(to_text(data or b""))
