"""`pmm index` brings a vault's stored index up to date."""

from collections import Counter

from pmm_desktop.cli.command import Output, Vault, report
from pmm_desktop.problems import Problem, Stage
from pmm_desktop.text.phrasing import count


@report()
def index(vault: Vault) -> Output:
    """Bring the stored index up to date, so that other commands answer at once."""
    from pmm_desktop.agents.agent import Role
    from pmm_desktop.findings.of_vault import checkup
    from pmm_desktop.models.catalog import ModelError
    from pmm_desktop.search.of_vault import encode, past_index, present_index
    from pmm_desktop.subjects.of_vault import find_subjects

    vault.need(Stage.CHANGES)
    for feature in (find_subjects, past_index, present_index, checkup):
        feature(vault)
    warnings: list[str | Problem] = []
    try:
        encode(vault)
    except ModelError as error:
        warnings.append(str(error))
    notes = Counter(note.role for note in vault.documents.values())
    roles = ", ".join(f"{notes[role]:,} {role}" for role in Role if notes[role])
    files = count(notes.total(), "file") + (f" ({roles})" if roles else "")
    steps, layout = count(len(vault.history.log.committed), vault.step_name), vault.layout
    return Output(f"The index of {layout.name} is up to date. {layout.agent.name}: {files} and {steps}.", warnings)
