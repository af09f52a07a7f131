"""Gather the licences of everything that a package bundles."""

import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

HERE = Path(__file__).parent
_LICENCE_WORDS = ("LICEN", "COPYING")
_CREDIT_WORDS = ("NOTICE", "AUTHORS")
#: For each distribution whose wheel has no licence text, the file in licences/ that has it.
_SUPPLIED = {
    "rjieba": "MIT-rjieba",
    "stopwordsiso": "MIT-stopwordsiso",
    **dict.fromkeys(("PySide6_Essentials", "PySide6_Addons", "PySide6_WebEngine", "shiboken6"), "LGPL-3"),
}


def gather_licences(folder: Path, bundled: list[str]) -> None:
    """Write the licences of the bundled files and modules into `folder`. Exit if a licence text is missing."""
    shutil.copytree(HERE / "licences", folder)
    (folder / "sboms").mkdir()
    shutil.copy(HERE.parent / "pmm_desktop" / "web" / "vendor" / "d3.LICENSE", folder / "D3.txt")
    shutil.copy(HERE.parent / "pmm_desktop" / "web" / "vendor" / "inter" / "LICENSE", folder / "Inter.txt")
    shutil.copy(HERE.parent / "pmm_desktop" / "ui" / "assets" / "icons" / "LICENSE", folder / "Lucide.txt")
    shutil.copy(HERE.parent / "pmm_desktop" / "text" / "calendar_names.LICENSE", folder / "Unicode-CLDR.txt")
    shutil.copy(HERE.parent / "pmm_desktop" / "search" / "relative_times.LICENSE", folder / "dateparser.txt")
    shutil.copy(HERE.parent / "pmm_desktop" / "text" / "word_frequencies" / "LICENSE", folder / "wordfreq.txt")
    python = [Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")]
    shutil.copy(next(filter(Path.exists, python)), folder / "Python.txt")
    for package in [*distributions_of(bundled), distribution("pyinstaller")]:
        (folder / f"{package.name}.txt").write_text(terms_of(package), "utf-8")
        for file in filter(lambda file: file.parent.name == "sboms", package.files or ()):
            shutil.copy(file.locate(), folder / "sboms" / f"{package.name}-{file.name}")


def gather_system_licences(folder: Path, libraries: Path) -> None:
    """Copy the licences of the bundled libraries that came from Debian packages. Symlinks belong to wheels."""
    for library in (file for file in libraries.glob("lib*.so*") if not file.is_symlink()):
        pattern = f"*/lib/*-linux-*/{library.name}"  # The name alone would also find an installed PMM Desktop.
        found = subprocess.run(["dpkg-query", "--search", pattern], capture_output=True, text=True)
        if package := found.stdout.partition(":")[0]:
            shutil.copy(Path("/usr/share/doc", package, "copyright"), folder / f"{package}.txt")


def distributions_of(bundled: list[str]) -> list[Distribution]:
    """Return the installed distributions, other than this app, that the bundled files and modules come from."""
    tops = set(map(_top_name, bundled)) - {"", "__pycache__", "pmm_desktop"}
    return [package for package in distributions() if tops & {_top_name(str(file)) for file in package.files or ()}]


def terms_of(package: Distribution) -> str:
    """Return a package's version, source links, licence and credits as text. Exit if it has no licence text."""
    metadata = package.metadata.json
    licences = _texts(package, _LICENCE_WORDS)
    if supplied := _SUPPLIED.get(package.name):
        licences.append((HERE / "licences" / supplied).read_text("utf-8"))
    if not any(map(str.strip, licences)):
        sys.exit(f"{package.name} has no licence text. Put it in installers/licences, and name it in licences.py.")
    terms = str(metadata.get("license_expression") or metadata.get("license") or "")
    links = metadata.get("project_url") or [str(metadata.get("home_page", ""))]
    credits = [str(metadata.get("description", "")).partition("## License")[2], *_texts(package, _CREDIT_WORDS)]
    parts = [f"{package.name} {package.version}", terms, *links, *licences, *credits]
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def _texts(package: Distribution, words: tuple[str, ...]) -> list[str]:
    files = [file for file in package.files or () if any(word in str(file).upper() for word in words)]
    return [Path(file.locate()).read_text("utf-8", "replace") for file in files if file.suffix not in (".py", ".pyc")]


def _top_name(path_or_module: str) -> str:
    return path_or_module.replace("\\", "/").partition("/")[0].partition(".")[0]
