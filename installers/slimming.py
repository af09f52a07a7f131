"""Leaves unused modules and files out of the frozen program. trial.py checks that the program still works."""

import re
import subprocess
import sys
from pathlib import Path

#: Libraries import these for features that the app never calls.
UNUSED_MODULES = [
    *("tkinter", "readline", "curses", "pydoc_data", "setuptools", "PIL", "pytest", "hypothesis", "mypy"),
    *("hf_xet", "fsspec", "pygments", "rich"),
]
_QT_IN_USE = (
    "Core|Gui|Widgets|Network|DBus|OpenGL|PrintSupport|Svg|Positioning|WebChannel|WebEngineCore|WebEngineWidgets"
    "|Qml|QmlMeta|QmlModels|QmlWorkerScript|Quick|QuickWidgets|XcbQpa|WaylandClient|WlShellIntegration"
)
_UNUSED_FILES = re.compile(
    rf"""PySide6/.*(libQt6|/Qt6)(?!({_QT_IN_USE})\.) | PySide6/.*/Qt(?!({_QT_IN_USE})\.)\w+\.framework
    | PySide6/Qt(Qml|Quick|QuickWidgets|OpenGL|Positioning)\. | /qml/
    | /translations/(?!qtwebengine_locales/) | qtwebengine_locales/(?!en-US) | qtwebengine_devtools
    | /plugins/(position|qmltooling|tls|networkinformation|generic|egldeviceintegrations|printsupport)/
    | /plugins/imageformats/(?!(lib)?qsvg) | /plugins/platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhr|vnc)
    | virtualkeyboard | libqgtk3 | \.dist-info/(RECORD|sboms/|licenses/)""",
    re.VERBOSE,
)
_PYTHONS_LIBRARIES = re.compile(r"lib(python|ssl|crypto|ffi|sqlite3|bz2|lzma)")


def is_needed(path: str, source: str) -> bool:
    """Return whether to bundle a file, given its path in the package and the path that it is copied from."""
    # On Linux the system's own libraries are used, and the .deb depends on them.
    is_systems = sys.platform == "linux" and source.startswith(("/lib", "/usr/lib")) and "/python" not in source
    return not (_UNUSED_FILES.search(path.replace("\\", "/")) or (is_systems and not _PYTHONS_LIBRARIES.match(path)))


def remove_dangling_links(folder: Path) -> None:
    """Delete the symlinks that PyInstaller made to libraries and frameworks that were left out."""
    for link in [path for path in folder.rglob("*") if path.is_symlink() and not path.exists()]:
        link.unlink()


def linux_binaries(folder: Path) -> list[Path]:
    def is_binary(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink() and is_binary(path)]


def strip_debugging(binaries: list[Path]) -> None:
    """Strip debug information, only from binaries that have some: `strip` can damage a patched wheel library."""
    for binary in binaries:
        if b".debug_info" in subprocess.check_output(["readelf", "--sections", "--wide", binary]):
            subprocess.run(["strip", "--strip-debug", binary], check=True)
