"""Make many snapshots, and look at their store."""

import random
from contextlib import closing

from msgspec.structs import replace

from pmm_desktop.history.snapshots import SnapshotStore
from pmm_desktop.storage.preferences import update_preferences
from pmm_desktop.storage.vaults import identify
from pmm_desktop.workspace import Workspace
from tests.support import Folder


def record(vault, saves):
    """A snapshot after each of some writes. Returns their ids."""
    snapshots = []
    with closing(Workspace(vault.path)) as workspace:
        list(workspace.load(history=False))
        for files in saves:
            vault.write(files)
            list(workspace.load(history=False))
            snapshots.append(workspace.record_snapshot())
    return snapshots


def removed(pmm, vault):
    return [change["text"] for change in pmm.json("changes", vault)["changes"] if change["kind"] == "removed"]


def store_of(vault):
    return SnapshotStore(identify(vault.path, lambda _: None).id, vault.path)


def git(vault, *arguments):
    """Run git in the vault's store."""
    return Folder(store_of(vault).folder).git(*arguments)


def snapshot_ids(vault):
    return git(vault, "rev-list", "--reverse", "HEAD").split()


def set_cap(megabytes):
    update_preferences(lambda preferences: replace(preferences, snapshot_cap_mb=megabytes))


def prose(seed, words=8):
    generator = random.Random(seed)
    return " ".join("".join(generator.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(words))


def heartbeat(number, kilobytes=40):
    """A file whose values all change with each save, and can't be compressed below about this size."""
    return f"- Beat: {number}\n- Nonce: {random.Random(number).randbytes(kilobytes * 900).hex()}\n"
