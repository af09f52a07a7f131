#!/usr/bin/env python3
"""Set a checkout up, then open the demo, run the tests or build the packages. It needs only Python 3.11 or later.

python3 installers/bootstrap.py demo | test [PYTEST ARGUMENTS] | floors [PYTEST ARGUMENTS] | package | setup

`floors` runs the tests with the oldest version of each dependency that pyproject.toml allows.
"""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Task(NamedTuple):
    extra: str
    #: The arguments that Python is run with.
    command: list[str]
    at_floors: bool = False

    @property
    def environment(self) -> Path:
        return ROOT / (".venv-floors" if self.at_floors else ".venv")

    @property
    def python(self) -> Path:
        return self.environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


TASKS = {
    "setup": Task("dev", ["-c", "pass"]),
    "demo": Task("", ["-m", "pmm_desktop", "--demo"]),
    "test": Task("dev", ["-m", "pytest"]),
    "floors": Task("dev", ["-m", "pytest"], at_floors=True),
    "package": Task("package", ["installers/build.py"]),
}
#: The programs that each extra needs on Linux, each with its Debian package and its Arch package.
PROGRAMS = {
    "dev": {"dbus-daemon": ["dbus", "dbus"], "openssl": ["openssl", "openssl"], "readelf": ["binutils", "binutils"]},
    "package": {"readelf": ["binutils", "binutils"], "xz": ["xz-utils", "xz"]},
}


def system_libraries() -> dict[str, list[str]]:
    """Return the libraries that Qt needs on Linux, each with its Debian package and its Arch package."""
    lines = (ROOT / "installers" / "libraries.txt").read_text("utf-8").splitlines()
    return {line.split()[0]: line.split()[1:] for line in lines if line and not line.startswith("#")}


def can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_commands(missing: dict[str, list[str]]) -> list[list[str]]:
    if shutil.which("apt-get"):
        packages = sorted({names[0] for names in missing.values()})
        return [["apt-get", "update", "-qq"], ["apt-get", "satisfy", "-y", "-qq", "--no-install-recommends", *packages]]
    if shutil.which("pacman"):
        return [["pacman", "-S", "--needed", "--noconfirm", *sorted({names[1] for names in missing.values()})]]
    if manager := next(filter(shutil.which, ("dnf", "zypper")), None):
        return [[manager, "install", "-y", *(f"{name}()(64bit)" for name in missing if ".so" in name)]]
    sys.exit(f"Install these with your package manager, then run this again: {' '.join(missing)}")


def install_system_packages(extra: str) -> None:
    missing = {name: packages for name, packages in system_libraries().items() if not can_load(name)}
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing["a font"] = ["fonts-dejavu-core", "ttf-dejavu"]
    if subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode:
        missing["venv"] = ["python3-venv", "python"]
    missing |= {name: packages for name, packages in PROGRAMS.get(extra, {}).items() if not shutil.which(name)}
    if not missing:
        return
    commands = install_commands(missing)
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    print(f"Installing what the system lacks: {', '.join(missing)}", flush=True)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    if (sudo and not shutil.which("sudo")) or any(subprocess.call([*sudo, *c], env=environment) for c in commands):
        line = " && ".join(shlex.join(["sudo", *command]) for command in commands)
        sys.exit(f"That could not be done from here. Run this, and then this script again:\n\n    {line}\n")


def floors() -> list[str]:
    """Return each dependency, pinned to the oldest version that is allowed."""
    import tomllib  # An older Python must get as far as being told so.

    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return [dependency.replace(">=", "==", 1) for dependency in dependencies]


def install_project(task: Task) -> None:
    receipt = task.environment / f"installed-{task.extra or 'app'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if receipt.exists() and receipt.read_text("utf-8") == wanted:
        return
    print(f"Installing PMM Desktop into {task.environment}. The first time takes a few minutes.", flush=True)
    if not task.python.exists():
        venv.create(task.environment, with_pip=True, symlinks=os.name != "nt")
    pip = [str(task.python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    project = f".[{task.extra}]" if task.extra else "."
    if subprocess.call([*pip, "--editable", project, *(floors() if task.at_floors else ())], cwd=ROOT):
        sys.exit("pip failed; its reason is above.")
    receipt.write_text(wanted, "utf-8")


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python would be given.
        sys.exit("PMM Desktop needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    task = TASKS[sys.argv[1]]
    if sys.platform == "linux":
        install_system_packages(task.extra)
    install_project(task)
    return subprocess.call([str(task.python), *task.command, *sys.argv[2:]], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
