"""Gather the licences of everything that a package bundles."""

import shutil
import sys
import sysconfig
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

HERE = Path(__file__).parent
_WORDS = ("LICEN", "COPYING", "NOTICE", "AUTHORS")


def gather_licences(folder: Path) -> None:
    shutil.copytree(HERE / "licences", folder)
    (folder / "sboms").mkdir()
    shutil.copy(HERE.parent / "pmm_desktop" / "web" / "vendor" / "d3.LICENSE", folder / "D3.txt")
    shutil.copy(HERE.parent / "pmm_desktop" / "parsing" / "calendar_names.LICENSE", folder / "Unicode-CLDR.txt")
    shutil.copy(HERE.parent / "pmm_desktop" / "query" / "relative_times.LICENSE", folder / "dateparser.txt")
    python = [Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")]
    shutil.copy(next(filter(Path.exists, python)), folder / "Python.txt")
    for package in [*_needed_by("pmm-desktop").values(), distribution("pyinstaller")]:
        metadata = package.metadata.json
        terms = str(metadata.get("license_expression") or metadata.get("license") or "")
        links = metadata.get("project_url") or [str(metadata.get("home_page", ""))]
        files = [file for file in package.files or () if any(word in str(file).upper() for word in _WORDS)]
        texts = [
            Path(file.locate()).read_text("utf-8", errors="replace")
            for file in files
            if file.suffix not in (".py", ".pyc")
        ]
        credits = str(metadata.get("description", "")).partition("## License")[2]
        parts = [f"{package.name} {package.version}", terms, *links, credits, *texts]
        for file in filter(lambda file: file.parent.name == "sboms", package.files or ()):
            shutil.copy(file.locate(), folder / "sboms" / f"{package.name}-{file.name}")
        (folder / f"{package.name}.txt").write_text("\n\n".join(filter(None, parts)), "utf-8")


def _needed_by(name: str) -> dict[str, Distribution]:
    found: dict[str, Distribution] = {}
    for requirement in map(Requirement, distribution(name).requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            found |= {requirement.name.lower(): distribution(requirement.name)} | _needed_by(requirement.name)
    return found
