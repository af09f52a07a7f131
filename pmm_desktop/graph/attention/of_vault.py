"""An open vault's attention map (which files are used together), and the projects that its notes suggest."""

from datetime import date
from itertools import islice

from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.credentials.mask import Encoded
from pmm_desktop.graph.attention import promotion
from pmm_desktop.graph.attention.candidates import Candidate
from pmm_desktop.graph.attention.coaccess import AttentionMap, attention_map
from pmm_desktop.graph.attention.pockets import Pockets, matcher
from pmm_desktop.graph.attention.projects import Projects
from pmm_desktop.graph.attention.report import attention_report
from pmm_desktop.graph.attention.sessions import day_sessions, transcribed_sessions
from pmm_desktop.graph.attention.sources import Source, usual_sources
from pmm_desktop.graph.report import time_now
from pmm_desktop.graph.scene.views import AttentionView
from pmm_desktop.history.sessions.model import day_of
from pmm_desktop.history.sessions.report import listed_sessions
from pmm_desktop.problems import Problem, Stage
from pmm_desktop.subjects.of_vault import current_subjects, last_subjects, subjects_basis
from pmm_desktop.vault.cache import cached
from pmm_desktop.vault.links import link_resolver
from pmm_desktop.vault.masking import mask_for
from pmm_desktop.vault.vault import Vault


def attention(vault: Vault, view: AttentionView) -> AttentionMap:
    """Return the attention map (which files are used together) with the options in `view`, from data loaded so far."""
    usual = usual_sources(has_transcripts=bool(listed_sessions(vault.transcripts.kept)))
    return _attention(vault, usual if view.sources is None else view.sources, with_automatic=view.with_automatic)


def attention_json(vault: Vault, view: AttentionView, today: date | None = None) -> Encoded:
    current_subjects(vault)
    return mask_for(vault).json(attention_report(attention(vault, view), today or date.today(), time_now()))


def attention_problems(vault: Vault, view: AttentionView) -> list[Problem] | None:
    """Return the problems met in building the attention map, or None if there are no sessions to draw."""
    vault.need_wanted_history()
    found = attention(vault, view)
    return found.problems if found.whole.sessions else None


def emerging(vault: Vault, limit: int | None = None) -> list[Candidate]:
    """Return the projects detected in the notes that the user has neither accepted nor dismissed, best first."""
    found = promotion.emerging_projects(current_subjects(vault), vault.documents, vault.settings)
    return list(map(_proposer(vault).propose, islice(found, limit)))


def candidate(vault: Vault, phrase: str) -> Candidate:
    """Propose a project named after `phrase`, with its related notes and a category for them in the attention map."""
    proposer = _proposer(vault)
    return proposer.propose(proposer.find(phrase))


def matching(vault: Vault, patterns: list[str]) -> list[str]:
    """Return the paths of the notes that match any of these glob patterns."""
    vault.need(Stage.FILES)
    return list(filter(matcher(patterns).match, vault.documents))


def _proposer(vault: Vault) -> promotion.Proposer:
    subjects = current_subjects(vault)
    return promotion.Proposer(vault.documents, vault.settings, link_resolver(vault, None), subjects)


@cached(Stage.HISTORY, subjects_basis)
def _attention(vault: Vault, sources: frozenset[Source], *, with_automatic: bool) -> AttentionMap:
    documents, projects, subjects = vault.documents, _projects(vault), last_subjects(vault)
    sessions = day_sessions(vault, projects, subjects, sources)
    if Source.TRANSCRIPTS in sources:
        transcribed = transcribed_sessions(vault, projects, subjects, with_automatic=with_automatic)
        # A day's journals and commits would count the same work again.
        days = {day_of(access.asked) for access in vault.transcripts.kept.accesses if access.action is not Action.LIST}
        on_other_days = [session for session in sessions if session.date not in days]
        sessions = sorted([*on_other_days, *transcribed], key=lambda session: session.date)
    return attention_map(documents, sessions, Pockets(vault.settings.pockets), projects, subjects)


@cached(lambda vault: vault.settings.projects)
def _projects(vault: Vault) -> Projects:
    return Projects(vault.settings.projects)
