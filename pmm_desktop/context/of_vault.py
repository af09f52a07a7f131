"""For an open vault: what the agent is given and what that costs, and which notes it reads."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from pmm_desktop.agents.agent import Agent, Role, is_outside
from pmm_desktop.agents.gathering import WHEN_OPENED
from pmm_desktop.agents.limits import Allowance, total_of
from pmm_desktop.agents.source import Loads, Source
from pmm_desktop.context.budget import Budget, FileBudget, Given
from pmm_desktop.context.counting_use import UseCounter
from pmm_desktop.context.differences import last_start_of
from pmm_desktop.context.given import agent_with_id, agents_at_work, sources_of
from pmm_desktop.context.measuring import given_texts, measured, tokens_of
from pmm_desktop.context.use import VaultUse
from pmm_desktop.files.documents import Document
from pmm_desktop.history.sessions.report import sessions_report
from pmm_desktop.problems import Stage
from pmm_desktop.text.parsing.entry import Kind
from pmm_desktop.text.plain_text import plain_text
from pmm_desktop.text.token_count import estimate_tokens, tokens_in_bytes
from pmm_desktop.vault.cache import cached, cached_per_note
from pmm_desktop.vault.links import todays_resolver
from pmm_desktop.vault.vault import Vault

_FIRST_LINES = 12


@cached(Stage.FILES, lambda vault: vault.looked_at)
def budget(vault: Vault, agent_id: str = "") -> Budget:
    """List and measure all that one of the project's agents is given. By default, that is the vault's own."""
    vault.need(Stage.FILES)
    agent = agent_with_id(vault, agent_id)
    sources = sorted(sources_of(vault, agent), key=lambda source: list(Loads).index(source.loads))
    files, given = _measured(vault, agent, sources)
    return Budget(
        files=sorted(files, key=lambda file: (not file.is_cut, -file.usage.share, -file.usage.used)),
        total=total_of(agent.allowances(vault.documents, vault.text_of).values()),
        use=vault_use(vault),
        unreadable=[refusal for refusal in vault.listing.refusals if vault.role(refusal.file) is Role.LOADED],
        sources=given,
        agent=agent.id,
        agents={other.id: other.name for other in agents_at_work(vault)},
        project=vault.layout.project,
        method=agent.runner.token_method,
        last_start=last_start_of(vault, agent, given),
    )


@cached(Stage.FILES)
def at_the_start(vault: Vault) -> list[Given]:
    """What the vault's first agent is given at the start. This is quicker than `budget`, which measures every note."""
    agent = agent_with_id(vault, "")
    return _measured(vault, agent, [source for source in agent.sources if source.loads is Loads.START])[1]


def _measured(vault: Vault, agent: Agent, sources: list[Source]) -> tuple[list[FileBudget], list[Given]]:
    """Return the start-up files against their limits, and each of `sources` with its cost."""
    at_start = {source.path for source in sources if source.loads is Loads.START and not source.listing}
    # A subagent's index has a limit too, and counts here if this vault records it.
    others = (path for path in agent.start_files(vault.documents) if agent.is_loaded(path) and not is_outside(path))
    texts = {path: vault.text_of(path) for path in sorted({*(at_start & vault.documents.keys()), *others})}
    limits, cuts = agent.allowances(texts, texts.__getitem__), agent.unloaded(texts, lambda path: texts.get(path, ""))
    files = {}
    for path, text in texts.items():
        allowance = limits.get(path) or Allowance(agent.counted_lines(text))
        files[path] = measured(agent, vault.documents[path], allowance, cuts.get(path))
    return list(files.values()), list(_with_costs(vault, agent, sources, files, given_texts(agent, texts)))


def _with_costs(
    vault: Vault, agent: Agent, sources: list[Source], files: dict[str, FileBudget], given: dict[str, str]
) -> Iterator[Given]:
    depths: dict[str, int] = {}
    for source in sources:
        is_at_start, note = source.loads is Loads.START, vault.documents.get(source.path)
        if is_at_start and (source.listing or source.path in given):
            tokens = tokens_of(agent, source.listing or given[source.path])
        else:
            whole = _tokens_in(vault, note) if note else source.tokens
            most = tokens_in_bytes(source.cap.size) if source.cap and is_at_start else whole
            tokens = round(min(whole, most) * agent.runner.token_ratio)
        depths[source.location] = depths.get(source.importer, -1) + 1 if is_at_start else 0
        is_note = source.reason == WHEN_OPENED or bool(source.path and source.path not in agent.source_at)
        file = files.get(source.path) if is_at_start else None
        yield Given(source, vault.layout.short_name(source.location), tokens, file, depths[source.location], is_note)


@cached_per_note
def _tokens_in(vault: Vault, note: Document) -> int:
    return estimate_tokens(vault.text_of(note.path))


def first_lines(vault: Vault, path: str) -> list[str]:
    """The paragraphs and items with which a note begins, as plain text."""
    vault.need(Stage.FILES)
    entries = vault.documents[path].entries if path in vault.documents else []
    texts = (plain_text(entry.text) for entry in entries if entry.kind is not Kind.FRONT_MATTER)
    return list(islice(filter(None, texts), _FIRST_LINES))


def budget_json(vault: Vault, agent_id: str = "") -> dict[str, Any]:
    """Return the JSON of `pmm budget`."""
    found = budget(vault, agent_id)
    files: list[dict[str, Any]] = [
        {
            "file": file.path,
            "used": file.usage.used,
            "limit": file.usage.limit,
            "unit": file.usage.unit,
            "unloaded": [[file.unloaded.first, file.unloaded.last]] if file.unloaded else [],
            "sections": [
                {"title": part.title, "line": part.line, "used": part.used, "tokens": part.tokens}
                for part in file.sections
            ],
        }
        for file in found.files
    ]
    unmeasured: dict[str, Any] = {"used": None, "limit": None, "unit": None, "unloaded": [], "sections": []}
    files += [{"file": problem.file, **unmeasured, "unreadable": problem.message} for problem in found.unreadable]
    differences = found.last_start.differences if found.last_start else None
    return {
        "agent": found.agent,
        "agents": list(found.agents),
        "tokens": found.tokens,
        "sources": list(map(_source_json, found.sources)),
        "files": files,
        "total": found.total,
        "neverRead": [note.path for note in found.use.never_read] if found.use else None,
        "differences": differences and [{"location": one.location, "message": one.message} for one in differences],
    }


def _source_json(given: Given) -> dict[str, Any]:
    source, cut = given.source, given.file and given.file.unloaded
    reason = f"{source.reason}. Lines {cut.first:,}–{cut.last:,} are cut: {cut.reason}" if cut else source.reason
    return {"path": source.location, "loads": source.loads, "reason": reason, "tokens": given.tokens}


def sessions_json(vault: Vault) -> dict[str, Any]:
    """Return the JSON of `pmm sessions`: the agent's sessions that used the vault, from its transcripts."""
    vault.need(Stage.FILES)
    return {"sessions": sessions_report(vault.transcripts.kept)}


@cached(Stage.FILES)
def use_counter(vault: Vault) -> UseCounter | None:
    """Return a counter of how the agent has used each note, or None if no transcript shows it using the vault."""
    kept = vault.transcripts.kept
    return UseCounter(kept, vault.documents) if kept.accesses else None


@cached(Stage.FILES)
def vault_use(vault: Vault) -> VaultUse | None:
    """Return the notes that the agent reads most, and those it never reads. None if no transcript uses the vault."""
    counter = use_counter(vault)
    return counter.of_vault(todays_resolver(vault)) if counter else None
