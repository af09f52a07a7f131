"""Suggest safe ways to shrink what an agent is given at the start. None takes out a rule or an index's links."""

from collections.abc import Iterator, Sequence

from pmm_desktop.agents.source import Source
from pmm_desktop.problems import PmmError, Stage
from pmm_desktop.repair.draft import Draft
from pmm_desktop.repair.planning import carry_out
from pmm_desktop.repair.repairs import Suggestion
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
