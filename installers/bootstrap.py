#!/usr/bin/env python3
"""Set a checkout up, then open the demo, run the tests or build the packages. It needs only Python 3.11 or later.

python3 installers/bootstrap.py demo | test [PYTEST ARGUMENTS] | package | setup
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

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = {
    "setup": ("dev", ["-c", "pass"]),
    "demo": ("", ["-m", "pmm_desktop", "--demo"]),
    "test": ("dev", ["-m", "pytest"]),
    "package": ("package", ["installers/build.py"]),
}


def system_libraries() -> dict[str, list[str]]:
    """The libraries that Qt needs on Linux, each with its Debian package and its Arch package."""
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


def install_system_packages(*, for_tests: bool) -> None:
    missing = {name: packages for name, packages in system_libraries().items() if not can_load(name)}
    if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
        missing["a font"] = ["fonts-dejavu-core", "ttf-dejavu"]
    if subprocess.run([sys.executable, "-c", "import ensurepip"], capture_output=True).returncode:
        missing["venv"] = ["python3-venv", "python"]
    if for_tests and not shutil.which("dbus-daemon"):
        missing["dbus-daemon"] = ["dbus", "dbus"]
    if not missing:
        return
    commands = install_commands(missing)
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    print(f"Installing what the system lacks: {', '.join(missing)}", flush=True)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    if (sudo and not shutil.which("sudo")) or any(subprocess.call([*sudo, *c], env=environment) for c in commands):
        line = " && ".join(shlex.join(["sudo", *command]) for command in commands)
        sys.exit(f"That could not be done from here. Run this, and then this script again:\n\n    {line}\n")


def install_project(extra: str) -> None:
    receipt = ENVIRONMENT / f"installed-{extra or 'app'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if receipt.exists() and receipt.read_text("utf-8") == wanted:
        return
    print(f"Installing PMM Desktop into {ENVIRONMENT}. The first time takes a few minutes.", flush=True)
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".[{extra}]" if extra else "."], cwd=ROOT):
        sys.exit("pip failed; its reason is above.")
    receipt.write_text(wanted, "utf-8")


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python would be given.
        sys.exit("PMM Desktop needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    extra, arguments = TASKS[sys.argv[1]]
    if sys.platform == "linux":
        install_system_packages(for_tests=extra == "dev")
    install_project(extra)
    return subprocess.call([str(PYTHON), *arguments, *sys.argv[2:]], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
