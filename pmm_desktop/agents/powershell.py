"""Translate the file commands of PowerShell to those of a POSIX shell, so that one parser serves both."""

import posixpath
import re
import shlex

#: Each POSIX program, and the PowerShell commands and aliases that do its job.
_COMMANDS = {
    "cat": "get-content gc cat type",
    "grep": "select-string sls",
    "ls": "get-childitem gci ls dir",
    "cd": "set-location sl cd chdir",
    "rm": "remove-item ri rm del erase",
    "mv": "move-item mi mv move",
    "rename": "rename-item rni ren",
}
_PROGRAMS = {name: program for program, names in _COMMANDS.items() for name in names.split()}
#: The parameters that take no value.
_SWITCHES = frozenset({"-force", "-recurse", "-raw", "-file", "-verbose", "-passthru", "-simplematch", "-whatif"})
_HERE_STRING = re.compile(r"""@(['"])\r?\n.*?^\1@""", re.DOTALL | re.MULTILINE)
_OWN_HOME = re.compile(r"\$env:(?:USERPROFILE|HOME)\b", re.IGNORECASE)
_STATEMENT = re.compile(r"""(?:'[^']*'|"[^"]*"|[^;|&{}()\n'"])+""")
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,'"]+)""")
_COMMENT_OR_REDIRECTION = re.compile(r"""\s(?:#|[\d*]?>)[^'"]*$""")


def as_posix_command(command: str) -> str:
    """Return a POSIX command that reads, moves and removes the same files. Other statements keep their words."""
    command = _OWN_HOME.sub("~", _HERE_STRING.sub("''", command)).replace("\\", "/")
    return "; ".join(map(_translated, _STATEMENT.findall(re.sub(r"`\r?\n", " ", command))))


def _translated(statement: str) -> str:
    found = _WORD.findall(_COMMENT_OR_REDIRECTION.sub("", statement))
    name, *words = ["".join(parts) for parts in found] or [""]
    program = _PROGRAMS.get(name.lower())
    paths, options = _arguments(words)
    if not program:
        return statement
    if "-whatif" in options:
        return f"echo {statement}"
    match program:
        case "cat" if all(path.startswith("$_") for path in paths):  # It reads the files that are piped to it.
            return "xargs cat"
        case "grep" if "-pattern" in options:
            paths.insert(0, "pattern")
        case "ls":
            names = ("**/" if "-recurse" in options else "") + options.get("-filter", "*")
            paths = [path if "*" in path or path.endswith(".md") else f"{path}/{names}" for path in paths or ["."]]
        case "mv" if "-destination" in options:
            paths.append(options["-destination"])
        case "mv" if len(paths) == 1:
            paths.append(".")
        case "rename" if paths:
            new_name = options.get("-newname", paths[-1])
            program, paths = "mv", [paths[0], posixpath.join(posixpath.dirname(paths[0]), new_name)]
    outputs = _COMMENT_OR_REDIRECTION.findall(statement)  # A note may be named there, as in `> a.md`.
    return shlex.join([program, *paths]) + "".join(output for output in outputs if "#" not in output)


def _arguments(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """Split a command's words into its paths, and its other parameters by their names in lower case."""
    paths, options, remaining = [], {}, iter(words)
    for word in remaining:
        name, colon, value = word.lower().partition(":")
        if not word.startswith("-"):
            paths.append(word)
        elif name not in ("-path", "-literalpath"):
            options[name] = value if colon or name in _SWITCHES else next(remaining, "")
    return paths, options
