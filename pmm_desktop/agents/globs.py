"""Match the globs that Claude Code's rules and settings have. Most projects have none, so the imports wait."""

import re
from collections.abc import Collection, Iterable
from itertools import takewhile

_WILDCARD = re.compile(r"[*?]|\[.*\]|\\.")
#: A range such as `{1..999999999}` would never end. Past this, the braces count as ordinary characters.
_MAX_EXPANSIONS = 1000


def any_fits(paths: Iterable[str], globs: Collection[str]) -> bool:
    """Whether any path, or a folder above it, fits any of the globs. A glob with no slash fits at any depth."""
    from wcmatch import glob

    plain = [one for written in globs for one in expanded(written)]
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.MATCHBASE | glob.FORCEUNIX
    matcher = glob.compile([*plain, *(f"{one.rstrip('/')}/**" for one in plain)], flags=flags, limit=0)
    return any(map(matcher.match, paths))


def expanded(glob: str) -> list[str]:
    """Return a glob for each choice in the braces: `*.{ts,tsx}` gives `*.ts` and `*.tsx`."""
    if "{" not in glob:
        return [glob]
    import bracex

    try:
        return bracex.expand(glob, keep_escapes=True, limit=_MAX_EXPANSIONS)
    except bracex.ExpansionLimitException:
        return [glob]


def fixed_folder(glob: str) -> str:
    """The folder that all the glob's matches lie below, as "" or with a closing slash."""
    return "".join(f"{name}/" for name in takewhile(lambda name: not _WILDCARD.search(name), glob.split("/")[:-1]))


def fixed_parts(glob: str) -> list[str]:
    """The pieces of names that every match has: `src/**/*.py` gives `src` and `.py`."""
    return [part for stretch in _WILDCARD.split(glob) for part in stretch.split("/") if part]
