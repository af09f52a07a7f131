"""Tell whether a folder is on a network disk, where the system reports no changes that other computers make."""

import ctypes
import os
import re
import sys
from pathlib import Path, PurePosixPath

_MOUNT_TABLE = Path("/proc/self/mountinfo")
#: The file systems of servers and of a virtual machine's host. FUSE's are listed without their prefix, `fuse.`.
_NETWORK_TYPES = frozenset(
    {
        *("cifs", "smb3", "smbfs", "nfs", "nfs4", "afs", "ceph", "glusterfs", "lustre"),
        *("sshfs", "rclone", "davfs", "s3fs", "gcsfuse", "gvfsd-fuse"),
        *("9p", "drvfs", "virtiofs", "vboxsf", "vmhgfs-fuse", "prl_fs"),
    }
)
#: Matches a line of the mount table, and captures the mount point and the type of its file system.
_MOUNT = re.compile(r"^(?:[^ \n]+ ){4}([^ \n]+) .*? - (?:fuse\.)?([^ \n]+)", re.MULTILINE)
#: The table has a space, a tab, a line break or a backslash in a path as three octal digits.
_ESCAPE = re.compile(r"\\([0-7]{3})")
_DRIVE_REMOTE = 4


def is_on_network_disk(folder: Path) -> bool:
    """Return whether `folder` is on a network disk. False if the system can't tell, as on macOS."""
    real = os.path.realpath(folder)
    if sys.platform == "win32":
        # `realpath` turns a mapped drive into its UNC path, and Windows gives the type of either kind of root.
        return bool(ctypes.windll.kernel32.GetDriveTypeW(Path(real).anchor) == _DRIVE_REMOTE)
    try:
        table = os.fsdecode(_MOUNT_TABLE.read_bytes())
    except OSError:
        return False
    # Of several mounts at one point, the last hides the others.
    types = {_ESCAPE.sub(lambda code: chr(int(code[1], 8)), point): kind for point, kind in _MOUNT.findall(table)}
    path = PurePosixPath(real)
    return next((types[str(above)] for above in (path, *path.parents) if str(above) in types), "") in _NETWORK_TYPES
