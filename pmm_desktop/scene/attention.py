"""The attention map as a scene. Its steps are sessions."""

from pmm_desktop.attention.coaccess import AttentionMap, Line
from pmm_desktop.attention.sessions import Source
from pmm_desktop.graph.builder import file_label
from pmm_desktop.history.presence import ALWAYS, OPEN
from pmm_desktop.scene.shapes import Evidence, Notice, ProjectRow, Scene, SceneEdge, SceneNode, Step, Style, View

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
_NO_SESSIONS = Notice(
    "No sessions to map",
    "The map is drawn from journals and commits. A journal is a file such as memory/2026-03-10.md that names the "
    "notes used that day. To have your agent write them from its past sessions, give it this prompt.",
    "Go through your past sessions. For each day, write memory/YYYY-MM-DD.md with three sections: "
    "“## Summary” (what we worked on, in a few sentences), “## Project” (the project's name) and "
    "“## Files Accessed” (the markdown files you read or changed, one path a line, in the order used). "
    "Add to a journal that exists; don't replace it.",
)


def attention_scene(attention: AttentionMap, view: View, title: str) -> Scene:
    chosen = next((usage for group, usage in attention.projects if group.id == view.project), None)
    usage = chosen or attention.whole
    paths = list(chosen.accesses if chosen else attention.files) if usage.sessions else []
    at = {path: index for index, path in enumerate(paths)}
    step_of = {session.date: index for index, session in enumerate(usage.sessions)}
    pocket_at = {group.id: index for index, group in enumerate(attention.pockets)}

    def vouched(line: Line, source: Source) -> list[int]:
        return [
            step_of[s.date] for s in line.sessions if source in s.files[line.first] or source in s.files[line.second]
        ]

    def node(path: str) -> SceneNode:
        sessions = tuple(step_of[session.date] for session in usage.accesses.get(path, ()))
        return SceneNode(path, file_label(path), pocket_at[attention.files[path]], ALWAYS, sessions=sessions)

    return Scene(
        view.key,
        title,
        "pockets",
        [Style(g.id, g.label, g.color, _SHAPES[index % len(_SHAPES)]) for index, g in enumerate(attention.pockets)],
        _SESSION_TYPES,
        list(map(node, paths)),
        [
            SceneEdge(at[line.first], at[line.second], _TYPE_AT[line.type], (step_of[line.sessions[0].date], OPEN))
            for line in usage.lines
        ],
        [
            Step(session.type, session.date, session.summary, len(session.files), session.journals)
            for session in usage.sessions
        ],
        [""],
        evidence=[
            Evidence(
                [step_of[s.date] for s in line.sessions], vouched(line, Source.JOURNALS), vouched(line, Source.COMMITS)
            )
            for line in usage.lines
        ],
        projects=[
            ProjectRow(group.id, group.label, group.color, its.score, [session.date for session in its.sessions])
            for group, its in attention.projects
        ],
        project=view.project if chosen else "",
        notice=None if usage.sessions else _NO_SESSIONS,
    )
