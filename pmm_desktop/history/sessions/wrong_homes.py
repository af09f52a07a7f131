"""Find the sessions of another workspace that an earlier release mistook for this vault's, for a migration to hide."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from pmm_desktop.history.sessions import likeness
from pmm_desktop.history.sessions.home_search import lies_beside
from pmm_desktop.history.sessions.homes import home_of
from pmm_desktop.history.sessions.store import SessionStore


def wrong_homes(store: SessionStore, root: Path) -> tuple[set[str], set[str]]:
    """Return the folders that were mistaken for the vault at `root`, and the ids of the sessions that used them.

    Such a folder is recorded as a location of the vault, still exists, and shares no distinctive line of text with the
    vault. A folder that no longer exists is not returned, since it may be the vault's own earlier path.
    """
    homes, accesses = store.homes(), store.kept().accesses
    paths = {access.path for access in accesses}
    others = {
        home: likeness.own_lines_in(Path(home))
        for folder, home in homes
        if home != home_of(root)
        and not (lies_beside(Path(folder), root) and Path(home).name == root.name)
        and likeness.has_any(home, paths)
    }
    here = likeness.own_lines_in(root) if others else set()
    if not (wrong := {home for home, lines in others.items() if here.isdisjoint(lines)}):
        return set(), set()
    there = set[int]().union(*(others[home] for home in wrong))
    effects = store.effects({access.effect for access in accesses})
    lines: Mapping[str, set[int]] = defaultdict(set)
    for access in accesses:
        effect = effects.get(access.effect)
        lines[access.session].update(likeness.own_lines_of(effect, access.path) if effect else ())
    # An access doesn't record its home, so a session is assigned to the folder that has more of the session's text.
    lead = {session: len(seen & there) - len(seen & here) for session, seen in lines.items()}
    foreign = {session for session in lead if lead[session] > 0}
    has_own = any(value < 0 for value in lead.values()) or any(home not in wrong for _, home in homes)
    return wrong, foreign if has_own or not foreign else set(lead)
