"""The sessions of the map that transcripts tell of."""

from collections import Counter
from collections.abc import Iterator, Mapping

from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.files.documents import Document
from pmm_desktop.files.journal import without_file_names
from pmm_desktop.graph.attention.projects import Projects, ProjectSigns
from pmm_desktop.graph.attention.sessions import TYPES, MapSession
from pmm_desktop.graph.attention.sources import BY_TRANSCRIPTS
from pmm_desktop.graph.attention.vocabulary import GENERAL
from pmm_desktop.history.sessions.model import KeptSessions, day_of
from pmm_desktop.history.sessions.report import by_session
from pmm_desktop.subjects.model import SubjectKind, Subjects
from pmm_desktop.text.tokens import keyword_tokens

#: These show only that a file's name came up.
_NO_USE = (Action.LIST, Action.SHELL)


def transcribed_sessions(
    kept: KeptSessions,
    documents: Mapping[str, Document],
    projects: Projects,
    subjects: Subjects,
    *,
    with_automatic: bool,
) -> Iterator[MapSession]:
    """Oldest first, with the files that are still there, under the names that they have now."""
    renamed = kept.later_paths(documents)
    subject_of = subjects.by_file()
    for session, accesses in by_session(kept):
        used = [it for it in accesses if it.action not in _NO_USE and (with_automatic or not it.cause.is_automatic)]
        paths = [path for it in used if (path := renamed.get(it, it.path)) in documents]
        if not paths or (session.is_automatic and not with_automatic):
            continue
        said = keyword_tokens(
            " | ".join(map(without_file_names, dict.fromkeys([session.title, *(it.request for it in used)])))
        )
        about = [its for path in paths if (its := subject_of.get(path)) and its.kind is SubjectKind.PROJECT]
        times, types = Counter(its.name for its in about), TYPES.count(said)
        chief = sorted({its.name: its for its in about}.values(), key=lambda its: -times[its.name])
        yield MapSession(
            id=session.id,
            date=day_of(used[0].asked),
            journals=(),
            files=dict.fromkeys(paths, BY_TRANSCRIPTS),
            type=max(types, key=types.__getitem__, default=GENERAL),
            projects=projects.attribute(ProjectSigns([], chief, projects.vocabulary.count(said), len(said))),
            summary="",
            title=session.title,
        )
