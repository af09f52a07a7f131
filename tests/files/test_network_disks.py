"""Which folders are on a network disk, by a made-up mount table."""

import sys
from pathlib import Path

import pytest

from pmm_desktop.files import network_disks
from pmm_desktop.files.network_disks import is_on_network_disk

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has this table.")
MOUNTS = r"""22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw
31 22 0:41 / /studio/nas/cache rw - tmpfs tmpfs rw
30 22 0:40 / /studio/nas rw shared:7 master:2 - cifs //nas/notes rw,vers=3.1.1
32 22 0:42 / /studio/our\040notes rw - fuse.sshfs ana@kiln:/notes rw
33 22 0:43 / /studio/auto rw - autofs systemd-1 rw
34 33 0:44 / /studio/auto rw - nfs4 nas:/auto rw
35 22 8:2 / /studio/stick rw - fuseblk /dev/sdb1 rw
"""


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    (path := tmp_path / "mountinfo").write_text(MOUNTS)
    monkeypatch.setattr(network_disks, "_MOUNT_TABLE", path)
    return path


@pytest.mark.parametrize("folder", ["nas", "nas/memory", "our notes/memory", "auto/memory"])
def test_folders_on_a_network_disk(folder):
    assert is_on_network_disk(Path("/studio", folder))


@pytest.mark.parametrize("folder", ["", "nasturtiums", "nas/cache/memory", "stick"])
def test_local_folders(folder):
    assert not is_on_network_disk(Path("/studio", folder))


def test_a_link_is_followed(tmp_path):
    (tmp_path / "link").symlink_to("/studio/nas/memory")
    assert is_on_network_disk(tmp_path / "link")


def test_with_no_table_every_folder_is_local(table):
    table.unlink()
    assert not is_on_network_disk(Path("/studio/nas"))
