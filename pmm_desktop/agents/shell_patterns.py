"""Find the wildcard patterns that a shell command uses to read files, such as `*.md` in `cat *.md`."""

import re
from collections.abc import Iterator
from itertools import pairwise

#: Programs that print the text of the files that they are given.
_READERS = frozenset({"cat", "head", "tail", "sed", "awk", "less", "more", "bat", "nl", "tac", "grep", "rg"})
#: Programs that list file names, which count as read if the command passes them to a reader.
_LISTERS = frozenset({"for", "ls", "find"})
_ANY_READER = rf"\b(?:{'|'.join(sorted(_READERS))})\b"
_READER = re.compile(_ANY_READER)
_HANDS_ON = re.compile(rf"(?:\bxargs|\bdo|-exec(?:dir)?)\b[^|]*?{_ANY_READER}|{_ANY_READER} [^|;]*\$\((?:ls|find) ")
_WILDCARD = re.compile(r"[*?\[{]")
_MAY_FIT_NOTES = re.compile(r"\*(?![\w.*])|[*?\]}][\w./-]*\.md\b|\bfind ", re.IGNORECASE)
_CHOICE = re.compile(r"\{([^{}]*)\}")
_PARTS = re.compile(r"\*\*/|[*?]|\[!?\w[\w-]*\]|\{[^{}]*\}|.", re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]"}
#: A pattern with more stars is ignored, since matching it could take very long.
_MAX_STARS = 6


def may_read_by_pattern(command: str) -> bool:
    """Check quickly whether a command might read notes through a wildcard. Most commands don't."""
    return bool(_MAY_FIT_NOTES.search(command) and _READER.search(command))


def patterns_read_by(program: str, words: list[str], command: str) -> Iterator[str]:
    """Yield the wildcard patterns of the files that one program in a shell command reads: `*.md` for `cat *.md`.

    `words` are its arguments. `ls`, `find` and `for` count only if `command` passes the files to a program like `cat`.
    """
    if program not in _READERS and not (program in _LISTERS and _HANDS_ON.search(command)):
        return
    if program == "find":
        names = [name for option, name in pairwise(words) if option in ("-name", "-iname")]
        folder = words[0] if words and not words[0].startswith("-") else "."
        depth = "" if "-maxdepth 1 " in f"{' '.join(words)} " else "**/"
        words = [f"{folder}/{depth}{name}" for name in names or ["*"]]
    elif program in ("grep", "rg", "sed", "awk"):  # The first word is their own pattern or script.
        words = [word for word in words if not word.startswith("-")][1:]
    yield from (word for word in words if _WILDCARD.search(word) and word.count("*") <= _MAX_STARS and word[0] != "-")


def matcher(pattern: str) -> re.Pattern[str]:
    """Compile a shell's wildcard pattern into a regular expression that matches whole paths."""
    try:
        return re.compile("".join(map(_translated, _PARTS.findall(pattern))) + r"\Z")
    except re.error:  # Such as [z-a], which a shell takes as it stands.
        return re.compile(re.escape(pattern))


def _translated(part: str) -> str:
    if choice := _CHOICE.fullmatch(part):
        return f"(?:{'|'.join(''.join(map(_translated, option)) for option in choice[1].split(','))})"
    if len(part) > 1 and part[0] == "[":
        return part.replace("!", "^")
    return _WILDCARDS.get(part) or re.escape(part)
