"""Look over all vaults for the sidebar, without starting a worker: which there are, and which have changed."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from pmm_desktop.agents.agent import Stranding
from pmm_desktop.files.layout import Layout
from pmm_desktop.files.projects import has_only_sources
from pmm_desktop.files.scan import scan
from pmm_desktop.probing import cpu_seconds, map_with_timeout
from pmm_desktop.service.projects.card import Card, Seat, seat_of
from pmm_desktop.service.projects.listing import ListedVault, Reach, all_vaults, looked_into, strandings


class Survey(Struct, frozen=True):
    listed: list[ListedVault] = []
    strandings: dict[Path, Stranding] = {}
    #: By root, a hash that changes when a vault's notes do, or 0 if it has none. Only for the vaults that answered.
    stamps: dict[Path, int] = {}
    #: Only for the vaults that have no card yet.
    seats: dict[Path, Seat] = {}
    cpu_seconds: float = 0


def survey(known: Mapping[Path, Card], open_root: Path | None) -> Survey:
    """List the vaults. The name, agent and seat of those with no card in `known` are read from their files.

    The open vault gets no stamp, since its own worker follows it. Raises PmmError.
    """
    started, listed = cpu_seconds(), all_vaults()
    there = [vault for vault in listed if vault.reach is Reach.THERE and not vault.is_hidden]
    new = {vault.root: vault for vault in looked_into([vault for vault in there if vault.root not in known])}
    stamps = map_with_timeout(
        _vault_stamp, [_files_of(vault.root, known) for vault in there if vault.root != open_root]
    )
    return Survey(
        listed=[new.get(vault.root, vault) for vault in listed],
        strandings=strandings(listed),
        stamps={files.root: stamp for files, stamp in stamps.items()},
        seats={root: seat_of(vault.agent, root, vault.project) for root, vault in new.items()},
        cpu_seconds=cpu_seconds() - started,
    )


class _Files(Struct, frozen=True):
    """Where a vault's files are: below its root, and outside."""

    root: Path
    #: None if the vault has no card yet.
    has_only_sources: bool | None
    outside: tuple[str, ...]


def _files_of(root: Path, known: Mapping[Path, Card]) -> _Files:
    card = known.get(root)
    return _Files(root, card.has_only_sources, card.outside) if card else _Files(root, None, ())


def _vault_stamp(where: _Files) -> int:
    if where.has_only_sources is None and has_only_sources(where.root):
        return 1  # It has instruction files, and its card will say which.
    files = {} if where.has_only_sources else scan(Layout(where.root)).files
    stamps = [*((path, file.stamp) for path, file in files.items()), *filter(None, map(_stamp_of, where.outside))]
    return hash(tuple(stamps)) if stamps else 0


def _stamp_of(location: str) -> object:
    with suppress(OSError):
        return location, os.stat(location).st_mtime_ns
    return None
