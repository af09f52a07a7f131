"""How the tokens that an agent is given at the start have grown, by the history of the files that it is given."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache, partial

from pmm_desktop.agents.agent import Agent, Role
from pmm_desktop.agents.source import Loads
from pmm_desktop.context.budget import Growth
from pmm_desktop.context.given import agent_with_id
from pmm_desktop.context.measuring import given_texts, tokens_of
from pmm_desktop.context.of_vault import budget
from pmm_desktop.history.revision import Revision, RevisionKind
from pmm_desktop.problems import Stage
from pmm_desktop.text.decoding import to_text
from pmm_desktop.vault.vault import Vault

_POINTS = 24
_MONTH_SECONDS = 30 * 86_400


def growth(vault: Vault, agent_id: str = "") -> Growth:
    """A file that has no history in this vault, such as a shared one, counts at today's size throughout."""
    vault.need(Stage.HISTORY)
    agent, log, now = agent_with_id(vault, agent_id), vault.history.log, int(vault.looked_at)
    today = [given for given in budget(vault, agent_id).sources if given.source.loads is Loads.START]
    paths = {
        given.source.path for given in today if not given.source.listing and _is_recorded(vault, given.source.path)
    }
    deleted = log.paths - vault.documents.keys() if agent is vault.layout.agent else set[str]()
    paths |= {path for path in deleted if vault.role(path) is Role.LOADED}
    if not paths:
        return Growth()
    constant = sum(given.tokens for given in today if given.source.path not in paths)
    total_at = partial(_total_at, vault, agent, paths, cache(partial(_text_of, vault)))
    first = min(log.steps[log.deltas(path)[0][0]].timestamp for path in paths)
    times = sorted({min(now, first + (now - first) * at // (_POINTS - 1)) for at in range(_POINTS - 1)} - {now})
    latest = sum(given.tokens for given in today)
    totals = [*((time, constant + total_at(time)) for time in times), (now, latest)]
    return Growth(totals, latest - constant - total_at(max(first, now - _MONTH_SECONDS)))


def _is_recorded(vault: Vault, path: str) -> bool:
    log = vault.history.log
    return any(step < len(log.committed) for step, _ in log.deltas(path)[:1])


def _total_at(vault: Vault, agent: Agent, paths: set[str], text_of: Callable[[str, str], str], time: int) -> int:
    texts = {path: text_of(path, revision.id) for path in paths if (revision := _revision_at(vault, path, time))}
    return sum(tokens_of(agent, text) for text in given_texts(agent, texts).values())


def _revision_at(vault: Vault, path: str, time: int) -> Revision | None:
    """The revision that has a file as it was at `time`. What the first snapshot found was there before it, too."""
    steps = vault.history.log.steps
    own = [steps[step] for step, _ in vault.history.log.deltas(path)]
    if at := bisect_right(own, time, key=lambda revision: revision.timestamp):
        return own[at - 1]
    first_snapshot = next((step for step in steps if step.kind is not RevisionKind.COMMIT), None)
    return own[0] if own[0] is first_snapshot or own[0].is_first_seen else None


def _text_of(vault: Vault, path: str, revision: str) -> str:
    return to_text(vault.history.read(path, revision) or b"")
