"""Files that are meant to be given to the agent, and never are."""

from pmm_desktop.agents.agent import Agent
from pmm_desktop.agents.source import Source
from pmm_desktop.findings.check import Found, check
from pmm_desktop.findings.finding import Finding, Fix, Severity
from pmm_desktop.problems import Stage
from pmm_desktop.repair.repairs import Edit
from pmm_desktop.text.passage import Passage
from pmm_desktop.vault.vault import Vault


@check(
    id="never-loads",
    title="Files that never load",
    severity=Severity.WARNING,
    rank=5,
    advice="Correct it, or the agent goes on without it.",
    needs=(Stage.FILES,),
)
def never_loads(vault: Vault) -> Found:
    """An import with the wrong path or too many imports deep, a rule whose `paths` fit no file, and a subagent's notes
    with no index
    """
    for agent in vault.layout.agents:
        for source in (source for source in agent.sources if source.fault):
            if place := _place_of(vault, agent, source):
                name = source.location.rpartition("/")[2]
                related = (Passage(source.path, 1),) if source.path not in ("", place.file) else ()
                yield Finding(
                    place,
                    source.fault,
                    key=f"{source.importer} {source.fault}" if not source.globs else f"{place.file} {source.fault}",
                    related=related,
                    fixes=_fixes(source, place),
                    headline=f"{name} never loads",
                )


def _place_of(vault: Vault, agent: Agent, source: Source) -> Passage | None:
    """The line that imports a source or, if there is none, the top of the source."""
    importer = next((other.path for other in agent.sources if other.location == source.importer), "")
    if importer in vault.documents:
        lines = vault.text_of(importer).split("\n")[source.import_line - 1 :]
        return Passage(importer, source.import_line, text=lines[0] if lines else "")
    return Passage(source.path, 1) if source.path in vault.documents else None


def _fixes(source: Source, place: Passage) -> tuple[Fix, ...]:
    if source.correction and source.correction[0] in place.text:
        return (Fix("Correct the path", Edit(place, place.text.replace(*source.correction, 1))),)
    return ()
