"""Build the list of sessions that `pmm sessions` prints."""

from collections import defaultdict
from typing import Any

from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.history.sessions.model import Access, KeptSessions, Session

#: The actions that are reported, and as what. Shell commands may not have read the file, and attachments are not calls.
_REPORTED_ACTIONS = {action: action for action in (Action.READ, Action.SEARCH, Action.WRITE, Action.EDIT)}
_REPORTED_ACTIONS[Action.LIST] = Action.SEARCH


def by_session(kept: KeptSessions) -> list[tuple[Session, list[Access]]]:
    """Group the tool calls' file accesses by session. Sessions, and the accesses in each, are sorted by start time."""
    accesses = defaultdict(list)
    for access in sorted(kept.accesses, key=lambda access: access.asked):
        accesses[kept.sessions[access.session]].append(access)
    return sorted(accesses.items(), key=lambda pair: (pair[0].start, pair[0].id))


def listed_sessions(kept: KeptSessions) -> set[str]:
    """Return the ids of the sessions that read, searched, listed, wrote or removed a file, not just mentioned one."""
    return {access.session for access in kept.accesses if access.action in _REPORTED_ACTIONS or access.removes}


def sessions_report(kept: KeptSessions) -> list[dict[str, Any]]:
    listed = listed_sessions(kept)
    return [
        {
            "id": session.id,
            "start": session.start // 1000,
            "title": session.title,
            "automatic": session.is_automatic,
            "accesses": [_access_report(access) for access in accesses if access.action in _REPORTED_ACTIONS],
        }
        for session, accesses in by_session(kept)
        if session.id in listed
    ]


def _access_report(access: Access) -> dict[str, Any]:
    report = {"file": access.path, "action": _REPORTED_ACTIONS[access.action], "time": access.asked // 1000}
    return report | {"by": access.cause, "request": access.request}
