"""Decide which files the app must never read: `secrets.md`, and those that a `config.md` marks as protected."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import translate
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.agents.pmm_config import CONFIG_PATH, FOLDER, SECRETS_FILE, PmmConfig, ProtectedName, read_config
from pmm_desktop.files.scan import Listing, read_bytes
from pmm_desktop.problems import PmmError, Problem
from pmm_desktop.text.decoding import display_name, is_pointer, to_text


class ConfigFile(Struct, frozen=True):
    #: The path from the vault's root, so it may begin with `..`. Absolute for one that is not around the vault.
    path: str
    location: Path
    config: PmmConfig

    @property
    def project(self) -> str:
        """The project folder that this config applies to, relative to the vault's root: "" or a path ending in `/`."""
        return self.path[: -len(CONFIG_PATH)]


class Protection:
    def __init__(self, root: Path, configs: Iterable[ConfigFile] = ()) -> None:
        self.configs = list(configs)
        self._root = root
        self._around: dict[Path, Protection | None] = {}
        self._prefix = _folder_text(root)
        named = [(config, name) for config in self.configs for name in config.config.protected]
        #: The protected patterns, and the subset written in the exact form. Caches use them to notice a change.
        self.names = sorted({config.project + name.pattern for config, name in named})
        self.exact_names = sorted({config.project + name.pattern for config, name in named if name.is_exact})
        self._any = self._matcher(named)
        self._exact = self._matcher([(config, name) for config, name in named if name.is_exact])

    def protects(self, path: str) -> bool:
        return self._fits(self._any, path)

    def protects_anywhere(self, location: Path) -> bool:
        """Return whether a file is protected, also by a config.md around it that this vault doesn't know."""
        if location.parent not in self._around:
            try:
                self._around[location.parent] = Protection(location.parent, configs_around(location.parent))
            except PmmError:  # That config may protect any file.
                self._around[location.parent] = None
        around = self._around[location.parent]
        return not around or around.protects(location.name) or self.protects(display_name(location.as_posix()))

    def with_project(self, project: Path | None) -> "Protection":
        """Return this protection with the configs around a project, whose instruction files the vault has."""
        known, more = {config.location for config in self.configs}, list[ConfigFile]()
        with suppress(PmmError):  # Then `protects_anywhere` bars all of the project's files.
            more = [config for config in configs_around(project) if config.location not in known] if project else []
        return Protection(self._root, [*self.configs, *(replace(one, path=one.location.as_posix()) for one in more)])

    def protects_exactly(self, path: str) -> bool:
        """Return whether a file is `secrets.md`, or a config.md bars it with the exact wording "- name: protected".

        Only then may the app destroy its stored copies of the file. A loosely worded line only prevents reading.
        """
        return self._fits(self._exact, path)

    def apply(self, listing: Listing) -> None:
        """Move the files that the app must not read, and hard links to them, from `listing.files` to `.protected`.

        Also drop their problems from `listing`, and add one for each loosely worded config line that protects a file.
        """
        named = set(filter(self.protects, listing.files))
        inodes = {listing.files[path].stamp.inode for path in named} - {0}
        for path in [path for path, file in listing.files.items() if file.stamp.inode in inodes or path in named]:
            listing.protected[path] = listing.files.pop(path)
        listing.problems = [problem for problem in listing.problems if not self.protects(problem.file)]
        listing.problems += self._doubts([path for path in listing.protected if not self.protects_exactly(path)])

    def _doubts(self, paths: list[str]) -> Iterator[Problem]:
        for config in self.configs if paths else ():
            fitting: dict[int, str] = {}
            for name in config.config.protected:
                matcher = self._matcher([(config, name)])
                if path := next((path for path in paths if self._fits(matcher, path)), None):
                    fitting.setdefault(name.line, path)
            for line, path in fitting.items():
                advice = f"If that is meant, write “- {path.rpartition('/')[2]}: protected”; if not, reword it."
                yield Problem(f"This seems to protect {path}, so that is not read. {advice}", config.path, line)

    def _fits(self, matcher: re.Pattern[str] | None, path: str) -> bool:
        lower = f"/{path.lower()}"
        return lower.endswith(f"/{SECRETS_FILE}") or bool(
            matcher and matcher.match(path.lower() if is_outside(path) else self._prefix + lower)
        )

    def _matcher(self, named: list[tuple[ConfigFile, ProtectedName]]) -> re.Pattern[str] | None:
        options = []
        for config, name in named:
            project = re.escape(_folder_text(Path(os.path.normpath(self._root / config.project))))
            glob = f"{name.pattern}*" if name.pattern.endswith("/") else name.pattern
            if glob != SECRETS_FILE:
                options.append(rf"{project}/(?s:.*/)?(?:{re.escape(glob)}\Z|{translate(glob)})")
        return re.compile("|".join(dict.fromkeys(options))) if options else None


def configs_around(root: Path) -> list[ConfigFile]:
    """Return the config.md files of the vault and of the projects around it. Raises PmmError if one can't be read."""
    configs = []
    for up, project in enumerate((root, *root.parents)):
        for location in _config_locations(project):
            path = "../" * up + location.relative_to(project).as_posix()
            configs.append(ConfigFile(path, location, _read(path, location)))
    return configs


def configs_inside(root: Path, listing: Listing) -> Iterator[ConfigFile]:
    """Yield the config.md files of projects inside the vault.

    For an unreadable one, add a problem to `listing` and yield a config that forbids reading its whole project.
    """
    for path in (*listing.files, *listing.links, *sorted(listing.unread.difference(listing.links))):
        if path.lower().endswith(f"/{CONFIG_PATH}"):
            location = Path(listing.files[path].location) if path in listing.files else root / path
            try:
                yield ConfigFile(path, location, _read(path, location))
            except PmmError as error:
                listing.problems.append(Problem(f"{error} Until then, nothing in its project is read."))
                yield ConfigFile(path, location, PmmConfig((ProtectedName("*", is_exact=False, line=0),)))


def _config_locations(project: Path) -> list[Path]:
    name = CONFIG_PATH.rpartition("/")[2]
    for folder in (FOLDER, FOLDER.capitalize(), FOLDER.upper()):
        with suppress(OSError):
            if found := [project / folder / child for child in os.listdir(project / folder) if child.lower() == name]:
                return found
    return []


def _read(path: str, location: Path) -> PmmConfig:
    """Read and parse a config.md. Following a symbolic link is safe here, as a config can only forbid more files."""
    target = os.path.realpath(location)
    try:
        data = b"\0" if os.path.basename(target).lower() == SECRETS_FILE else read_bytes(target)
    except OSError as error:
        raise PmmError(f"{path} can't be read ({error.strerror}), and it lists the protected files.") from error
    if b"\0" in data or is_pointer(data):
        raise PmmError(f"{path} lists the protected files, and is not UTF-8 text. Save it as UTF-8.")
    return read_config(to_text(data))


def _folder_text(folder: Path) -> str:
    return display_name(folder.as_posix()).lower().rstrip("/")
