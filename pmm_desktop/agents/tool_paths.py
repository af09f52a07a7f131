"""Find the markdown files that a tool call names, in its arguments or in a shell command."""

import os
import posixpath
import re
import shlex
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from pmm_desktop.agents.shell_patterns import may_read_by_pattern, patterns_read_by
from pmm_desktop.agents.tool_calls import Action, Touch

#: Git Bash writes a drive as a folder.
_DRIVE_AS_FOLDER = re.compile(r"^/([a-z])/", re.IGNORECASE)
HOME = re.compile(r"/root\b|(?:[A-Z]:)?/(?:home|Users)/[^/]+")
_OWN_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\})(?=/|$)")
_WORD = re.compile(r"""(?<![^\s'"<>|;&=(])[^\s'"<>|;&=()]+\.md\b""", re.IGNORECASE)
_QUOTED = re.compile(r"""(?<=['"])[^'"\n]{1,200}\.md(?=['"])""", re.IGNORECASE)
_HERE_DOCUMENT = re.compile(r"<<-? *['\"]?(\w+)['\"]?([^\n]*)\n.*?^\t*\1$", re.DOTALL | re.MULTILINE)
_CHANGES_PATHS = re.compile(r"\b(?:rm|mv|cd) ")
_REDIRECTION = re.compile(r"\d?>>?(?:&\d| *[^\s;&|'\"]+)")
_SEPARATORS = ";&|()\n"
_EXPANDED = re.compile(r"[*?$`{\[]")


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md"


def absolute(written: str, folder: str) -> str:
    """Return the absolute form of a path on the agent's computer, given the agent's working directory `folder`."""
    path, folder = (unicodedata.normalize("NFC", text).replace("\\", "/") for text in (written, folder))
    if folder.startswith("~"):
        folder = os.path.expanduser(folder).replace("\\", "/")
    if tilde := _OWN_HOME.match(path):
        home = found[0] if (found := HOME.match(folder)) else os.path.expanduser("~").replace("\\", "/")
        path = home + path[tilde.end() :]
    if folder[1:3] == ":/":
        path = _DRIVE_AS_FOLDER.sub(r"\1:/", path)
    path = posixpath.normpath(path if path[1:3] == ":/" else posixpath.join(folder, path))
    return path[0].upper() + path[1:] if path[1:3] == ":/" else path


def may_touch_notes(command: str) -> bool:
    return ".md" in command or may_read_by_pattern(command)


def shell_touches(command: str, folder: str) -> list[Touch]:
    """Return the markdown files that a shell command removes, moves or names, and the globs (`*.md`) that it reads."""
    command = _HERE_DOCUMENT.sub(r"\2", command)
    touches: dict[str, Touch] = {}
    needs_parsing = _CHANGES_PATHS.search(command) or may_read_by_pattern(command)
    for program, *words in _simple_commands(command) if needs_parsing else ():
        for pattern in (absolute(word, folder) for word in patterns_read_by(program, words, command)):
            touches[pattern] = Touch(pattern, Action.SHELL, is_pattern=True)
        paths = [absolute(word, folder) for word in words if not word.startswith("-")]
        if program == "cd" and paths:
            folder = paths[0]
        elif program in ("rm", "mv") and not any(map(_EXPANDED.search, paths)):
            target = paths.pop() if program == "mv" and paths else ""
            for path in filter(is_markdown, paths):
                is_folder = target and not posixpath.splitext(target)[1]
                moved_to = f"{target}/{posixpath.basename(path)}" if is_folder else target
                touches[path] = Touch(path, Action.SHELL, removes=True, moved_to=moved_to)
    names = [*_WORD.findall(command), *_QUOTED.findall(command)]
    named = {absolute(name, folder) for name in names} - {touch.moved_to for touch in touches.values()}
    return [*touches.values(), *(Touch(path, Action.SHELL) for path in sorted(named - touches.keys()))]


def _simple_commands(command: str) -> Iterator[list[str]]:
    lexer = shlex.shlex(_REDIRECTION.sub(" ", command), posix=True, punctuation_chars=_SEPARATORS)
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    with suppress(ValueError):  # A quotation mark is not closed.
        for is_separator, group in groupby(lexer, key=lambda word: not word.strip(_SEPARATORS)):
            words = list(group)
            if not is_separator and (words := words[words[0] in ("git", "sudo", "do", "then") :]):
                yield words
