"""Find what a store kept of another workspace, which an earlier release took for the vault on too little proof."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from pmm_desktop.history.sessions import likeness
from pmm_desktop.history.sessions.home_search import lies_beside
from pmm_desktop.history.sessions.homes import home_of
from pmm_desktop.history.sessions.store import SessionStore


def wrong_homes(store: SessionStore, root: Path) -> tuple[set[str], set[str]]:
    """The homes that are still there and have no line in common with the vault, and the sessions there.

    A home that has gone may be the vault's own earlier path, so it is left alone.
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
    # An access doesn't say which home it was in, so a session counts for the folder that has more of its text.
    lead = {session: len(seen & there) - len(seen & here) for session, seen in lines.items()}
    foreign = {session for session in lead if lead[session] > 0}
    has_own = any(value < 0 for value in lead.values()) or any(home not in wrong for _, home in homes)
    return wrong, foreign if has_own or not foreign else set(lead)
