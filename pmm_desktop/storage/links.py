"""Tell a link from a real file or folder, on every system."""

import os
import sys
from pathlib import Path

#: On Windows a folder can also be a junction, which `is_symlink` doesn't count as a link.
_HAS_JUNCTIONS = sys.platform == "win32"
#: `stat.IO_REPARSE_TAG_MOUNT_POINT`, which only Windows has. Other tags, such as OneDrive's, are on real folders.
_JUNCTION_TAG = 0xA0000003


def is_link(place: Path | os.DirEntry[str]) -> bool:
    """Return whether a path is a symbolic link or a Windows junction."""
    if place.is_symlink():
        return True
    try:
        return _HAS_JUNCTIONS and getattr(place.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION_TAG
    except OSError:
        return False
