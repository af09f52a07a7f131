"""Sessions as `pmm sessions` lists them."""

from collections import defaultdict
from typing import Any

from pmm_desktop.agents.tool_calls import Action
from pmm_desktop.history.sessions.model import Access, KeptSessions, Session

#: A shell command is not known to have read a file, and an attachment is no call.
_LISTED = {action: action for action in (Action.READ, Action.SEARCH, Action.WRITE, Action.EDIT)} | {
    Action.LIST: Action.SEARCH
}


def by_session(kept: KeptSessions) -> list[tuple[Session, list[Access]]]:
    """Oldest first, each with its accesses in the order in which it asked for them."""
    accesses = defaultdict(list)
    for access in sorted(kept.accesses, key=lambda access: access.asked):
        accesses[kept.sessions[access.session]].append(access)
    return sorted(accesses.items(), key=lambda pair: (pair[0].start, pair[0].id))


def listed_sessions(kept: KeptSessions) -> set[str]:
    """The ids of those that did more than name a file."""
    return {access.session for access in kept.accesses if access.action in _LISTED or access.removes}


def sessions_report(kept: KeptSessions) -> list[dict[str, Any]]:
    listed = listed_sessions(kept)
    return [
        {
            "id": session.id,
            "start": session.start // 1000,
            "title": session.title,
            "automatic": session.is_automatic,
            "accesses": [_access_report(access) for access in accesses if access.action in _LISTED],
        }
        for session, accesses in by_session(kept)
        if session.id in listed
    ]


def _access_report(access: Access) -> dict[str, Any]:
    report = {"file": access.path, "action": _LISTED[access.action], "time": access.asked // 1000}
    return report | {"by": access.cause, "request": access.request}
