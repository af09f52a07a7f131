"""Build this platform's packages into dist/. Run it as: python3 installers/bootstrap.py package"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from bootstrap import ROOT
from debian import pack_deb
from licences import gather_licences, gather_system_licences
from PySide6.QtGui import QGuiApplication, QIcon
from slimming import linux_binaries, remove_dangling_links, strip_debugging
from trial import try_out

from pmm_desktop import __version__

BUILD = ROOT / "build"
DIST = ROOT / "dist"
BUNDLE = BUILD / "frozen" / "pmm-desktop"
ASSETS = ROOT / "pmm_desktop" / "ui" / "assets"
NAME = f"pmm-desktop-{__version__}"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def freeze() -> None:
    shutil.rmtree(BUILD, ignore_errors=True)
    BUILD.mkdir()
    application = QGuiApplication(["build", "-platform", "offscreen"])
    QIcon(str(ASSETS / "icon.svg")).pixmap(1024, 1024).save(str(BUILD / "icon.png"))
    application.shutdown()
    places = ("--distpath", BUNDLE.parent, "--workpath", BUILD / "work")
    run(sys.executable, "-m", "PyInstaller", "--log-level=ERROR", *places, ROOT / "installers" / "pmm-desktop.spec")
    remove_dangling_links(BUNDLE.parent)
    # Without one of the word lists the program would run, and only rank worse in that language.
    lists = Path("pmm_desktop", "text", "word_frequencies")
    if lost := set(os.listdir(ROOT / lists)) - set(os.listdir(BUNDLE / "_internal" / lists)):
        sys.exit(f"The frozen program lacks {', '.join(sorted(lost))}.")
    gather_licences(BUNDLE / "licenses", (BUILD / "bundled.txt").read_text("utf-8").splitlines())


def linux() -> None:
    strip_debugging(linux_binaries(BUNDLE / "_internal"))
    try_out(BUNDLE / "pmm-desktop")
    for asset in ("icon.svg", "pmm-desktop.desktop"):
        shutil.copy(ASSETS / asset, BUNDLE)
    if has_dpkg := shutil.which("dpkg-deb"):
        gather_system_licences(BUNDLE / "licenses", BUNDLE / "_internal")
    run("chmod", "-R", "u=rwX,go=rX", BUNDLE)  # The trial's web engine leaves a private folder in it.
    if has_dpkg:
        pack_deb(BUNDLE, BUILD / "deb", DIST)
    else:
        print("There is no dpkg-deb here, so only the portable archive is made.")
    archive = DIST / f"{NAME}-linux-{platform.machine()}.tar.xz"
    options = ("--use-compress-program=xz --threads=0 --x86 --lzma2", "--owner=0", "--group=0", "--sort=name")
    run("tar", "--create", *options, "--file", archive, "--directory", BUNDLE.parent, BUNDLE.name)


def windows() -> None:
    try_out(BUNDLE / "pmm-desktop.exe")
    compiler = shutil.which("iscc") or Path(os.environ["PROGRAMFILES(X86)"], "Inno Setup 6", "ISCC.exe")
    run(compiler, f"/DVersion={__version__}", f"/DBundle={BUNDLE}", f"/O{DIST}", ROOT / "installers" / "windows.iss")


def mac() -> None:
    disk = BUILD / "disk"
    disk.mkdir()
    app = (BUNDLE.parent / "PMM Desktop.app").rename(disk / "PMM Desktop.app")
    shutil.copytree(BUNDLE / "licenses", app / "Contents" / "Resources" / "licenses")
    run("codesign", "--force", "--deep", "--sign", "-", app)  # Our changes broke PyInstaller's seal.
    try_out(app / "Contents" / "MacOS" / "pmm-desktop")
    (disk / "Applications").symlink_to("/Applications")
    image = DIST / f"{NAME}-macos-{platform.machine()}.dmg"
    run("hdiutil", "create", "-volname", "PMM Desktop", "-srcfolder", disk, "-ov", "-format", "ULMO", image)


if __name__ == "__main__":
    DIST.mkdir(exist_ok=True)
    freeze()
    {"win32": windows, "darwin": mac}.get(sys.platform, linux)()
    for package in sorted(DIST.iterdir()):
        print(f"{package.stat().st_size / 1e6:5.0f} MB  {package}")
