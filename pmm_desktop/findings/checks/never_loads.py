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
    """An import with the wrong path, with punctuation touching it or too many imports deep, a rule whose `paths` fit no
    file, and a subagent's notes with no index
    """
    for agent in vault.layout.agents:
        for source in (source for source in agent.sources if source.fault):
            if place := _place_of(vault, agent, source):
                name = source.location.rpartition("/")[2]
                related = (Passage(source.path, 1),) if source.path not in ("", place.file) else ()
                yield Finding(
                    place,
                    source.fault,
                    key=_key(source, place),
                    related=related,
                    fixes=_fixes(agent, source, place),
                    headline=f"{name} never loads",
                )


def _place_of(vault: Vault, agent: Agent, source: Source) -> Passage | None:
    """The line that imports a source or, if there is none, the top of the source."""
    importer = next((other.path for other in agent.sources if other.location == source.importer), "")
    if importer in vault.documents:
        lines = vault.text_of(importer).split("\n")[source.import_line - 1 :]
        return Passage(importer, source.import_line, text=lines[0] if lines else "")
    return Passage(source.path, 1) if source.path in vault.documents else None


def _key(source: Source, place: Passage) -> str:
    """The imports of one line are one finding, since one edit corrects them. So are the notes of one subagent."""
    if source.correction:
        return f"{place.file} {place.text}"
    return f"{place.file if source.globs else source.importer} {source.fault}"


def _fixes(agent: Agent, source: Source, place: Passage) -> tuple[Fix, ...]:
    text = place.text
    for other in agent.sources if source.correction else ():
        if other.correction and (other.importer, other.import_line) == (source.importer, source.import_line):
            text = text.replace(*other.correction, 1)
    return (Fix("Correct the path", Edit(place, text)),) if text != place.text else ()
