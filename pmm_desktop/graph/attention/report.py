"""Build the JSON that `pmm attention` prints: which files the agent's sessions used together, in all and by project."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from pmm_desktop.graph.attention.coaccess import AttentionMap, SessionTotals


def attention_report(attention: AttentionMap, today: date, generated: str) -> dict[str, Any]:
    def subgraph(paths: Iterable[str], totals: SessionTotals) -> dict[str, Any]:
        days = [date.fromisoformat(session.date) for session in totals.sessions]
        nodes = [
            {
                "id": path,
                "group": attention.files[path],
                "subject": subject.name if (subject := attention.subjects.get(path)) else None,
                "accessCount": len(totals.accesses.get(path, ())),
            }
            for path in paths
        ]
        edges = [
            {
                "source": min(line.first, line.second),
                "target": max(line.first, line.second),
                "fromId": line.first,
                "toId": line.second,
                "weight": len(line.sessions),
                "recentCount": line.recent_count(today),
                "lifetimeCount": len(line.sessions),
                "spanDays": (days[-1] - days[0]).days,
                "sessionType": line.type,
                "dates": [session.date for session in line.sessions],
            }
            for line in totals.lines()
        ]
        return {"nodes": nodes, "edges": edges}

    projects = [
        {
            "id": group.id,
            "label": group.label,
            "color": group.color,
            "sessionCount": len(totals.sessions),
            "fileCount": len(totals.accesses),
            "coAccessScore": totals.score,
            "dateFirst": totals.sessions[0].date,
            "dateLast": totals.sessions[-1].date,
            "sessions": [{"date": session.date, "summary": session.summary} for session in totals.sessions],
            **subgraph(totals.accesses, totals),
        }
        for group, totals in attention.projects
    ]
    return {
        "projects": projects,
        **subgraph(attention.files, attention.whole),
        "pockets": attention.pockets,
        "generated": generated,
        "journalCount": sum(len(session.journals) for session in attention.whole.sessions),
    }
