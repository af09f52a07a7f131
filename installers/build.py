"""Build this platform's packages into dist/. Run it as: python3 installers/bootstrap.py package"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bootstrap import ROOT, system_libraries
from licences import gather_licences
from PySide6.QtGui import QGuiApplication, QIcon

from pmm_desktop import __version__

BUILD, DIST = ROOT / "build", ROOT / "dist"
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
    gather_licences(BUNDLE / "licenses")


def try_out(program: Path) -> None:
    """A package whose program can't draw the demo is never made."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        environment = os.environ | {"PMM_DESKTOP_HOME": home, "QT_QPA_PLATFORM": "offscreen"}
        command = [str(program), "--demo", "--software-rendering", "--smoke-test"]
        subprocess.run(command, env=environment, check=True, timeout=180)
        emerging = [
            str(program.with_stem("pmm")),
            "emerging",
            str(Path(home, "cache", "demo", "Tidewater")),
            "--limit=1",
        ]
        subprocess.run(emerging, env=environment, check=True, timeout=180)


def linux() -> None:
    try_out(BUNDLE / "pmm-desktop")
    for asset in ("icon.svg", "pmm-desktop.desktop"):
        shutil.copy(ASSETS / asset, BUNDLE)
    shutil.make_archive(
        str(DIST / f"{NAME}-linux-{platform.machine()}"),
        "gztar",
        BUNDLE.parent,
        BUNDLE.name,
        owner="root",
        group="root",
    )
    if shutil.which("dpkg-deb"):
        debian()
    else:
        print("There is no dpkg-deb here, so only the portable archive was made.")


def debian() -> None:
    tree = BUILD / "deb"

    def at(path: str) -> Path:
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        return tree / path

    shutil.copytree(BUNDLE, at("opt/pmm-desktop"), symlinks=True)
    for program in ("pmm-desktop", "pmm"):
        at(f"usr/bin/{program}").symlink_to(f"/opt/pmm-desktop/{program}")
    at("usr/share/doc/pmm-desktop/licenses").symlink_to("/opt/pmm-desktop/licenses")
    shutil.copy(ASSETS / "pmm-desktop.desktop", at("usr/share/applications/pmm-desktop.desktop"))
    shutil.copy(ASSETS / "icon.svg", at("usr/share/icons/hicolor/scalable/apps/pmm-desktop.svg"))
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    libraries = [
        f"libc6 (>= {platform.libc_ver()[1]})",
        "libstdc++6",
        *(names[0] for names in system_libraries().values()),
    ]
    control = {
        "Package": "pmm-desktop",
        "Version": __version__,
        "Architecture": architecture,
        "Maintainer": "PMM Desktop developers",
        "Installed-Size": sum(file.lstat().st_size for file in tree.rglob("*")) // 1024,
        "Depends": ", ".join(libraries),
        "Section": "utils",
        "Priority": "optional",
        "Description": "See what is in an AI agent's markdown memory\n"
        " A live graph with time travel, cited answers and every change.",
    }
    at("DEBIAN/control").write_text("".join(f"{field}: {value}\n" for field, value in control.items()), "utf-8")
    run(
        "dpkg-deb",
        "--root-owner-group",
        "-Zxz",
        "-z2",
        "--build",
        tree,
        DIST / f"pmm-desktop_{__version__}_{architecture}.deb",
    )


def windows() -> None:
    try_out(BUNDLE / "pmm-desktop.exe")
    compiler = shutil.which("iscc") or Path(os.environ["PROGRAMFILES(X86)"], "Inno Setup 6", "ISCC.exe")
    run(compiler, f"/DVersion={__version__}", f"/DBundle={BUNDLE}", f"/O{DIST}", ROOT / "installers" / "windows.iss")


def mac() -> None:
    disk = BUILD / "disk"
    disk.mkdir()
    app = (BUNDLE.parent / "PMM Desktop.app").rename(disk / "PMM Desktop.app")
    shutil.copytree(BUNDLE / "licenses", app / "Contents" / "Resources" / "licenses")
    run("codesign", "--force", "--deep", "--sign", "-", app)  # Adding the licences broke PyInstaller's seal.
    try_out(app / "Contents" / "MacOS" / "pmm-desktop")
    (disk / "Applications").symlink_to("/Applications")
    image = DIST / f"{NAME}-macos-{platform.machine()}.dmg"
    run("hdiutil", "create", "-volname", "PMM Desktop", "-srcfolder", disk, "-ov", "-format", "UDZO", image)


if __name__ == "__main__":
    DIST.mkdir(exist_ok=True)
    freeze()
    {"win32": windows, "darwin": mac}.get(sys.platform, linux)()
    for package in sorted(DIST.iterdir()):
        print(f"{package.stat().st_size / 1e6:5.0f} MB  {package}")
