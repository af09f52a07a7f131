"""Packs the frozen Linux program into a Debian package."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from bootstrap import system_libraries
from slimming import linux_binaries

from pmm_desktop import __version__

#: For each GLIBCXX_3.4.N that a binary may ask for, the release of GCC that brought it.
_GCC_RELEASES = {29: "11", 30: "12", 31: "13.1", 32: "13.2", 33: "14", 34: "15"}


def pack_deb(bundle: Path, tree: Path, dist: Path) -> None:
    """Lay the frozen `bundle` out in the scratch folder `tree`, and build a .deb from that into `dist`."""

    def at(path: str) -> Path:
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        return tree / path

    shutil.copytree(bundle, at("opt/pmm-desktop"), symlinks=True, copy_function=os.link)
    for program in ("pmm-desktop", "pmm"):
        at(f"usr/bin/{program}").symlink_to(f"/opt/pmm-desktop/{program}")
    at("usr/share/doc/pmm-desktop/licenses").symlink_to("/opt/pmm-desktop/licenses")
    shutil.copy(bundle / "pmm-desktop.desktop", at("usr/share/applications/pmm-desktop.desktop"))
    shutil.copy(bundle / "icon.svg", at("usr/share/icons/hicolor/scalable/apps/pmm-desktop.svg"))
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    libraries = [names[0].replace("|", " | ") for names in system_libraries().values()]
    control = {
        "Package": "pmm-desktop",
        "Version": __version__,
        "Architecture": architecture,
        "Maintainer": "PMM Desktop developers",
        "Installed-Size": sum(file.lstat().st_size for file in tree.rglob("*")) // 1024,
        "Depends": ", ".join([*runtime_floors(linux_binaries(bundle)), *libraries]),
        "Recommends": "ca-certificates, libwayland-client0, libwayland-cursor0, libwayland-egl1, xdg-utils",
        "Section": "utils",
        "Priority": "optional",
        "Description": "See what is in an AI agent's markdown memory\n"
        " A live graph with time travel, cited answers and every change.",
    }
    at("DEBIAN/control").write_text("".join(f"{field}: {value}\n" for field, value in control.items()), "utf-8")
    package = dist / f"pmm-desktop_{__version__}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "-z6", "--build", tree, package], check=True)


def runtime_floors(binaries: list[Path]) -> list[str]:
    """Return Debian dependencies on the oldest C and C++ libraries that have every symbol the binaries need."""
    asked = subprocess.check_output(["readelf", "--version-info", "--wide", *binaries], text=True)
    # Packed relocations have a version without a number.
    asked = asked.replace("GLIBC_ABI_DT_RELR", "GLIBC_2.36")
    libc = max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", asked)))
    libstdcxx = max([min(_GCC_RELEASES), *map(int, re.findall(r"Name: GLIBCXX_3\.4\.(\d+)", asked))])
    return [f"libc6 (>= 2.{libc})", f"libstdc++6 (>= {_GCC_RELEASES[libstdcxx]})"]
