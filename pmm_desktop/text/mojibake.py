"""Undo mojibake: UTF-8 that was read in an older code page and saved again, so that "Tür" became "TÃ¼r"."""

import re
from contextlib import suppress
from functools import cache

from pmm_desktop.text.markup import CODE_SPAN

#: The code pages that ftfy undoes.
_CODE_PAGES = ("latin-1", "cp1252", "cp1251", "cp1250", "cp1253", "cp1254", "cp1257", "iso8859-2", "mac-roman", "cp437")
#: In UTF-8, the bytes that open a character of two or more, and the bytes that continue it.
_OPENING_BYTES = bytes(range(0xC2, 0xF5))
_CONTINUING_BYTES = bytes(range(0x80, 0xC0))
_FENCED = re.compile(r"^[ \t]*```.*?(?:^[ \t]*```|\Z)", re.DOTALL | re.MULTILINE)
#: A line that speaks of encodings may show mojibake as an example.
_ABOUT_ENCODINGS = re.compile(
    r"mojibake|encod|garbled|utf-?8|latin-?1|1252|charset|[kc]odier|codifica|кодировк|乱码|亂碼|编码|文字化け|인코딩",
    re.IGNORECASE,
)
#: Square and cubic ångströms have the bytes of a misread Lithuanian letter.
_UNIT = re.compile(r"(?<![^\W\d])Å[²³](?!\w)")
#: The steps that ftfy took, such as ("encode", "latin-1").
_Plan = tuple[tuple[str, str], ...]


def may_have_mojibake(text: str) -> bool:
    """A quick test for characters that look like misread UTF-8, so that most files can skip the full check."""
    return not text.isascii() and bool(_misread_pair().search(text))


def without_mojibake(text: str) -> str:
    """The text with its mojibake undone. It is unchanged if the only mojibake is in code or lines about encodings."""
    if not may_have_mojibake(text):
        return text
    suspects = filter(may_have_mojibake, _FENCED.sub("", text).split("\n"))
    prose = [_UNIT.sub("", CODE_SPAN.sub("", line)) for line in suspects if not _ABOUT_ENCODINGS.search(line)]
    plans = {plan for line in prose if (plan := _fixed(line)[1])}
    if not plans:
        return text
    longest_first = sorted(plans, key=lambda plan: (-len(plan), plan))
    return "\n".join(line if line.isascii() else _fixed_like_others(line, longest_first) for line in text.split("\n"))


def _fixed(line: str) -> tuple[str, _Plan]:
    if not may_have_mojibake(line):
        return line, ()
    import ftfy  # It is slow to import, and few vaults need it.

    config = ftfy.TextFixerConfig(replace_lossy_sequences=False, fix_c1_controls=False)
    fixed, steps = ftfy.fix_encoding_and_explain(line, config)
    return fixed, tuple(steps or ()) if fixed != line else ()


def _fixed_like_others(line: str, plans: list[_Plan]) -> str:
    """Undo a line's mojibake. Also try the fixes that worked on other lines (`plans`), as ftfy can miss short lines."""
    import ftfy

    line = _fixed(line)[0]
    for plan in plans:
        if all(action in ("encode", "decode") for action, _ in plan):
            with suppress(UnicodeError):
                return ftfy.apply_plan(line, list(plan))
    return line


@cache
def _misread_pair() -> re.Pattern[str]:
    """A pattern for the first two bytes of a UTF-8 character as they look when misread in a legacy code page."""

    def characters(data: bytes, pages: tuple[str, ...]) -> str:
        return re.escape("".join(sorted({character for page in pages for character in data.decode(page, "ignore")})))

    # Windows passes on the bytes that its code pages lack as Latin-1's control characters.
    pairs = (
        rf"(?<=[{characters(_OPENING_BYTES, (page,))}])[\x80-\x9f{characters(_CONTINUING_BYTES, (page,))}]"
        for page in _CODE_PAGES
    )
    return re.compile(f"[{characters(_OPENING_BYTES, _CODE_PAGES)}](?:{'|'.join(pairs)})")
