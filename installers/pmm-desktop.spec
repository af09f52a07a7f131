# The PyInstaller specification for every platform. installers/build.py runs it.
# ruff: noqa: F821 - PyInstaller supplies Analysis and the rest.

import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from pmm_desktop import __version__

sys.path.append(SPECPATH)
from slimming import UNUSED_MODULES, is_needed

ROOT = Path(SPECPATH).parent
BUILD = ROOT / "build"
ICON = str(BUILD / "icon.png")

analysis = Analysis(
    [str(ROOT / "installers" / "entry.py")],
    pathex=[str(ROOT)],
    datas=[
        *collect_data_files("pmm_desktop"),
        *collect_data_files("stopwordsiso"),
        *copy_metadata("stopwordsiso"),
    ],
    hiddenimports=["_cffi_backend", *collect_submodules("pmm_desktop")],
    excludes=UNUSED_MODULES,
    # An archive would be in each of the two programs. Elsewhere, thousands of files are slow to scan and to sign.
    noarchive=sys.platform == "linux",
)
files = [(path, source, kind) for path, source, kind in (*analysis.binaries, *analysis.datas) if is_needed(path, source)]
(BUILD / "bundled.txt").write_text("\n".join(name for name, *_ in (*files, *analysis.pure)), "utf-8")
archive = PYZ(analysis.pure)
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=name == "pmm", icon=None if sys.platform == "linux" else ICON)
    for name in ("pmm-desktop", "pmm")
]
bundle = COLLECT(*programs, files, name="pmm-desktop")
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
            "LSMinimumSystemVersion": "14.0",
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": "Folder", "CFBundleTypeRole": "Viewer", "LSHandlerRank": "Alternate", "LSItemContentTypes": ["public.folder"]}
            ],
        },
    )
