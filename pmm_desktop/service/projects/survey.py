"""Look over all vaults for the sidebar, without starting a worker: which there are, and which have changed."""

import time
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.agent import Stranding
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.scan import scan
from pmm_desktop.probing import map_with_timeout
from pmm_desktop.service.projects.card import Seat, seat_of
from pmm_desktop.service.projects.listing import ListedVault, Reach, all_vaults, looked_into, strandings


class Survey(Struct, frozen=True):
    listed: list[ListedVault] = []
    strandings: dict[Path, Stranding] = {}
    #: By root, a hash that changes when a vault's notes do, or 0 if it has none. Only for the vaults that answered.
    stamps: dict[Path, int] = {}
    #: Only for the vaults that have no card yet.
    seats: dict[Path, Seat] = {}
    cpu_seconds: float = 0


def survey(known: set[Path], open_root: Path | None) -> Survey:
    """List the vaults. The name, agent and seat of those not in `known` are read from their files.

    The open vault gets no stamp, since its own worker follows it. Raises PmmError.
    """
    started, listed = time.thread_time(), all_vaults()
    there = [vault for vault in listed if vault.reach is Reach.THERE and not vault.is_hidden]
    new = {vault.root: vault for vault in looked_into([vault for vault in there if vault.root not in known])}
    timed = map_with_timeout(_timed_stamp, [vault.root for vault in there if vault.root != open_root])
    return Survey(
        listed=[new.get(vault.root, vault) for vault in listed],
        strandings=strandings(listed),
        stamps={root: stamp for root, (stamp, _) in timed.items()},
        seats=map_with_timeout(lambda root: seat_of(new[root].agent(), root), new),
        cpu_seconds=time.thread_time() - started + sum(seconds for _, seconds in timed.values()),
    )


def _timed_stamp(root: Path) -> tuple[int, float]:
    """A vault's stamp, and the CPU time that it took. Each is made in a thread of its own."""
    started, files = time.thread_time(), scan(Layout(root)).files
    stamp = hash(tuple((path, file.stamp) for path, file in files.items())) if files else 0
    return stamp, time.thread_time() - started
