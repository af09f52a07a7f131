# The PyInstaller specification for every platform. installers/build.py runs it.
# ruff: noqa: F821 - PyInstaller supplies Analysis and the rest.

import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from pmm_desktop import __version__

ROOT = Path(SPECPATH).parent
ICON = str(ROOT / "build" / "icon.png")
QT_IN_USE = (
    "Core|Gui|Widgets|Network|DBus|OpenGL|PrintSupport|Svg|Positioning|WebChannel|WebEngineCore|WebEngineWidgets"
    "|Qml|QmlMeta|QmlModels|QmlWorkerScript|Quick|QuickWidgets|XcbQpa|WaylandClient|WlShellIntegration"
)
UNUSED = re.compile(
    rf"PySide6/.*(libQt6|/Qt6)(?!({QT_IN_USE})\.)|^libQt6(?!({QT_IN_USE})\.)|PySide6/.*/Qt(?!({QT_IN_USE})\.)\w+\.framework"
    r"|/qml/|/translations/(?!qtwebengine_locales/en-US)|qtwebengine_devtools|PySide6/Qt(Qml|Quick|QuickWidgets|OpenGL|Positioning)\."
    r"|/plugins/(position|qmltooling|tls|networkinformation|generic|egldeviceintegrations|printsupport)/"
    r"|/plugins/imageformats/(?!(lib)?qsvg)|/plugins/platforms/(lib)?q(eglfs|linuxfb|minimal|vkkhr|vnc)|virtualkeyboard|libqgtk3"
)


def is_needed(item):
    name, source, _ = item
    # On Linux the system's own libraries are used, and the .deb depends on them.
    is_system = sys.platform == "linux" and source.startswith(("/lib", "/usr/lib")) and "/python" not in source
    is_pythons = re.match(r"lib(python|ssl|crypto|ffi|sqlite3|bz2|lzma)", name)
    return not UNUSED.search(name.replace("\\", "/")) and (not is_system or is_pythons)


analysis = Analysis(
    [str(ROOT / "installers" / "entry.py")],
    pathex=[str(ROOT)],
    datas=[
        *collect_data_files("pmm_desktop"),
        *collect_data_files("wordfreq", includes=["data/*.msgpack.gz"]),
        *collect_data_files("stopwordsiso"),
        *copy_metadata("stopwordsiso"),
    ],
    hiddenimports=["_cffi_backend", *collect_submodules("pmm_desktop.cli")],
    excludes=["tkinter", "readline", "curses", "PIL", "pytest", "hypothesis", "mypy", "setuptools", "jieba", "MeCab"],
)
archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=name == "pmm", icon=None if sys.platform == "linux" else ICON)
    for name in ("pmm-desktop", "pmm")
]
bundle = COLLECT(*programs, *[list(filter(is_needed, items)) for items in (analysis.binaries, analysis.datas)], name="pmm-desktop")
if sys.platform == "darwin":
    BUNDLE(
        bundle,
        name="PMM Desktop.app",
        icon=ICON,
        bundle_identifier="org.pmmdesktop.app",
        version=__version__,
        info_plist={
            "CFBundleExecutable": "pmm-desktop",
            # PyInstaller would take this from the last program, which is the command.
            "LSBackgroundOnly": False,
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "Folder", "CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate", "LSItemContentTypes": ["public.folder"]}
            ],
        },
    )
