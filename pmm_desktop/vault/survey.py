"""Work out what kind of vault a folder is."""

import os
import re
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.parsing.dates import DATE_PATTERN
from pmm_desktop.parsing.dialect import to_text
from pmm_desktop.problems import PmmError
from pmm_desktop.vault.config import PmmConfig, read_config
from pmm_desktop.vault.journals import journal_date
from pmm_desktop.vault.layout import Layout, display_name, pmm_name
from pmm_desktop.vault.scan import File, Listing, read_bytes, scan

_LINE = r"(?im)^[ \t]{0,8}(?:[-*+] |\d+\. )?"
_DATED = rf"{_LINE}\*\*(?:\[Date|\[?{DATE_PATTERN})"
#: Per file, a template line or an entry that only PMM would write.
_SIGNS = {
    "graph": re.compile(rf"{_LINE}\[\[[^\[\]\n]+\]\] *(?:→|-+>)[^\[\n]{{1,200}}(?:→|-+>) *\[\["),
    "vectors": re.compile(rf"{_LINE}(?:\[\[[^\[\]\n]+\]\] *(?:↔|<-+>)|cluster:.{{0,200}}\[\[|## embedding registry)"),
    "assets": re.compile(r"(?im)^## (?:people|tools|organi[sz]ations).*\n+\|"),
    "processes": re.compile(r"(?im)^\*established: "),
    "config": re.compile(r"(?im)^## (?:recall beyond window|save cadence)|^[-*] \w+\.md: (?:in)?active"),
    **dict.fromkeys(("decisions", "lessons", "standinginstructions", "timeline", "last"), re.compile(_DATED)),
}
_PROSE = re.compile(r"(?m)^(?!#|<!--|\[\[).*\w")
_SYSTEM_FOLDERS = ("/usr", "/etc", "/var", "/opt", "/tmp", "/home", "/Users", "/System", "/Library", "/Volumes", "/mnt")


class Survey(Struct, frozen=True):
    layout: Layout
    config: PmmConfig
    listing: Listing


def find_root(given: Path) -> Path:
    """The vault that a folder or a file stands for."""
    path = Path(os.path.realpath(given.expanduser()))
    try:
        path.stat()
    except OSError as error:
        raise PmmError(f"Can't open {display_name(str(given))}: {error.strerror}.") from error
    folder = path if path.is_dir() else _vault_around(path)
    if folder.name.lower() == "memory":
        with suppress(PmmError):
            if _survey_memory(folder.parent)[0].is_pmm:
                return folder.parent
    return folder


def is_too_broad(folder: Path) -> bool:
    """Whether it is a home or system folder, which nobody means to scan whole."""
    system = [*_SYSTEM_FOLDERS, *filter(None, map(os.environ.get, ("SYSTEMROOT", "PROGRAMFILES")))]
    home = Path.home().resolve()
    return folder in (home, *home.parents, Path(folder.anchor), *(Path(name).resolve() for name in system))


def survey(root: Path) -> Survey:
    layout, config = _survey_memory(root)
    if layout.is_pmm:
        listing = scan(narrow := replace(layout, memory_only=True))
        beside = (child for child in root.iterdir() if child.name.lower() in ("journal", "journals", "daily"))
        outside = (f"{folder.name}/{child.name}" for folder in beside for child in folder.glob("*.[mM][dD]"))
        if not any(map(journal_date, listing.files)) and not any(map(journal_date, outside)):
            return Survey(narrow, config, listing)
    return Survey(layout, config, scan(layout))


def _survey_memory(root: Path) -> tuple[Layout, PmmConfig]:
    listing = scan(Layout(root, memory_only=True), depth=1, only=pmm_name)
    files = {pmm_name(path): file for path, file in listing.files.items()}
    if root.name.lower() == "memory" and not files:
        beside = scan(Layout(root), depth=0, only=lambda path: path.lower() == "config.md")
        config = read_config("".join(map(_strict_text, beside.files.values())))
        return Layout(root, protected=config.protected), config
    if any(pmm_name(path) == "config" for path in listing.unreadable):
        raise PmmError("memory/config.md can't be read, so there is no telling which files are protected.")
    config = read_config(_strict_text(files["config"])) if "config" in files else PmmConfig()
    layout = Layout(root, protected=config.protected)
    texts = {name: _text(file) for name, file in files.items() if name in _SIGNS and layout.reads(f"memory/{name}.md")}
    signed = {name for name, text in texts.items() if _SIGNS[name].search(text)}
    foreign = {name for name in ("graph", "vectors") if name not in signed and _PROSE.search(texts.get(name, ""))}
    return replace(layout, is_pmm=bool(signed), foreign=frozenset(foreign if signed else ())), config


def _strict_text(config: File) -> str:
    try:
        return to_text(read_bytes(config))
    except OSError as error:
        raise PmmError(f"config.md can't be read ({error.strerror}), and it lists the protected files.") from error


def _text(file: File) -> str:
    try:
        return to_text(read_bytes(file))
    except OSError:
        return ""  # Reported when the file is read as a document.


def _vault_around(file: Path) -> Path:
    """The nearest folder above a file that looks like the top of a vault, else the file's own."""
    for folder in file.parents:
        if is_too_broad(folder):
            break
        marks = (".git", ".obsidian", ".pmm-desktop.toml", "MEMORY.md", "SOUL.md", "logseq", "memory")
        with suppress(OSError):
            if any(name in marks for name in os.listdir(folder)):
                return folder
    return file.parent
