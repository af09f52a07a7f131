"""Turn the attention map (which files were used together) into a drawing, with a time slider step per session."""

from pmm_desktop.graph.attention.coaccess import AttentionMap, CoAccess
from pmm_desktop.graph.attention.pockets import UNCLAIMED
from pmm_desktop.graph.attention.sources import Source
from pmm_desktop.graph.files import file_label
from pmm_desktop.graph.scene.drawing import Drawing, Rows, ready_rows
from pmm_desktop.graph.scene.shapes import Evidence, NamedEdge, Notice, ProjectRow, Scene, SceneNode, Step, Style
from pmm_desktop.graph.scene.views import AttentionView
from pmm_desktop.history.presence import ALWAYS, OPEN

_SESSION_TYPES = [
    Style("planning", "Planning", "#fbbf24"),
    Style("coding", "Coding", "#38bdf8"),
    Style("publishing", "Publishing", "#4ade80"),
    Style("research", "Research", "#f472b6"),
    Style("memory", "Memory", "#a78bfa"),
    Style("infrastructure", "Infrastructure", "#fb923c"),
    Style("general", "General", "#8b95a5"),
]
_TYPE_AT = {style.id: index for index, style in enumerate(_SESSION_TYPES)}
_SHAPES = ("star", "circle", "pentagon", "hexagon", "diamond", "square", "triangle", "cross", "wedge", "page")
_GENERATED = Style("role:generated", "Generated", "#78716c", "page", hidden=True)
_NO_SESSIONS = Notice(
    "No sessions to map",
    "Nothing here says which notes were used together.",
    "The map is drawn from transcripts (File > Transcripts), or from journals and commits. A journal is a file such as "
    "memory/2026-03-10.md that names the notes used that day. To have your agent write them, give it this prompt.",
    "Go through your past sessions. For each day, write memory/YYYY-MM-DD.md with three sections: "
    "“## Summary” (what we worked on, in a few sentences), “## Project” (the project's name) and "
    "“## Files Accessed” (the markdown files you read or changed, one path a line, in the order used). "
    "Add to a journal that exists; don't replace it.",
)


def attention_drawing(attention: AttentionMap, view: AttentionView, title: str) -> Drawing:
    chosen = next((usage for group, usage in attention.projects if group.id == view.project), None)
    usage = chosen or attention.whole
    paths = list(chosen.accesses if chosen else attention.files) if usage.sessions else []
    step_of = {session.id: index for index, session in enumerate(usage.sessions)}
    group_of = {path: _group_of(path, attention) for path in paths}
    groups = _groups(attention, set(group_of.values()))
    group_at = {group.id: index for index, group in enumerate(groups)}

    def node(path: str) -> SceneNode:
        sessions = tuple(step_of[session.id] for session in usage.accesses.get(path, ()))
        return SceneNode(path, file_label(path), group_at[group_of[path]], ALWAYS, sessions=sessions)

    def edge(line: CoAccess) -> NamedEdge:
        steps = tuple(step_of[session.id] for session in line.sessions)
        witnesses = [session.files[line.first] | session.files[line.second] for session in line.sessions]
        journals, commits = (
            tuple(step for step, sources in zip(steps, witnesses, strict=True) if source in sources)
            for source in (Source.JOURNALS, Source.COMMITS)
        )
        evidence = Evidence(steps, journals, commits)
        return NamedEdge(line.first, line.second, _TYPE_AT[line.type], (steps[0], OPEN), evidence=evidence)

    frame = Scene(
        view.key,
        title,
        "pockets",
        groups,
        _SESSION_TYPES,
        projects=[
            ProjectRow(group.id, group.label, group.color, totals.score, [session.date for session in totals.sessions])
            for group, totals in attention.projects
        ],
        project=view.project if chosen else "",
        notice=None if usage.sessions else _NO_SESSIONS,
    )
    steps = [Step(s.type, s.date, s.title or s.summary, len(s.files), s.journals) for s in usage.sessions]
    return Drawing(frame, ready_rows(list(map(node, paths))), Rows(list(usage.lines()), edge), ready_rows(steps))


def _group_of(path: str, attention: AttentionMap) -> str:
    if path in attention.generated:
        return _GENERATED.id
    subject = attention.subjects.get(path)
    if attention.files[path] != UNCLAIMED or not (subject and subject.gathers_notes):
        return attention.files[path]
    return next((pocket.id for pocket in attention.pockets if pocket.label == subject.name), subject.node_id)


def _groups(attention: AttentionMap, used: set[str]) -> list[Style]:
    pockets = [Style(g.id, g.label, g.color, _SHAPES[at % len(_SHAPES)]) for at, g in enumerate(attention.pockets)]
    subjects = {s.node_id: Style(s.node_id, s.name, s.color) for s in attention.subjects.values() if s.node_id in used}
    return [*pockets, _GENERATED, *(subjects[id_] for id_ in sorted(subjects))]
