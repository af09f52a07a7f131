"""Apply an edit from a transcript to a text, or reverse it. The result is None if it can't be worked out."""

from collections.abc import Sequence

from pmm_desktop.agents.tool_calls import Effect, Hunk, Replacement


def redone(text: str, effect: Effect) -> str | None:
    if effect.appended:
        is_joined = not text or text.endswith("\n") or effect.appended.startswith("\n")
        return text + ("" if is_joined else "\n") + effect.appended
    return _applied(text, effect.edits, effect.patch)


def undone(text: str, effect: Effect) -> str | None:
    if effect.appended:
        return text.removesuffix(effect.appended) if text.endswith(effect.appended) else None
    # A replace-all is reversed only if the new text occurs once, since other occurrences may have been there before.
    edits = [Replacement(edit.new, edit.old) for edit in reversed(effect.edits)]
    return _applied(text, edits, list(map(_reversed, effect.patch)))


def is_result_of(text: str, effect: Effect) -> bool:
    """Return whether `text` could be the result of a tool call's patch. Always True for a call with no patch."""
    return _patched(_unix(text), list(map(_reversed, effect.patch))) is not None


def _applied(text: str, edits: Sequence[Replacement], patch: Sequence[Hunk]) -> str | None:
    """Return `text` after an agent's edit, given as string replacements, a patch or both. None if neither applies.

    If both give the same text apart from spacing, the replacements win, since a patch has spaces in place of tabs.
    Otherwise the patch wins, since it says more exactly where the edit was.
    """
    replaced = _replaced(_unix(text), edits) if edits else None
    if replaced is None and len(edits) > 1:  # OpenClaw looks for all of a call's texts before it replaces any.
        replaced = _replaced(_unix(text), sorted(edits, key=lambda edit: sum(other.old in edit.new for other in edits)))
    patched = _patched(_unix(text), patch) if patch else None
    agree = replaced is not None and (patched is None or _spaceless(replaced) == _spaceless(patched))
    result = replaced if agree else patched
    return result.replace("\n", "\r\n") if result and "\r" in text and "\r\n" in text else result


def _replaced(text: str, edits: Sequence[Replacement]) -> str | None:
    for edit in edits:
        pieces = text.split(_unix(edit.old)) if edit.old else [text]
        if len(pieces) == 1 or (len(pieces) > 2 and not edit.everywhere):
            return None
        text = _unix(edit.new).join(pieces)
    return text


def _patched(text: str, patch: Sequence[Hunk]) -> str | None:
    lines, result, at = text.split("\n"), list[str](), 0
    for hunk in patch:
        start = max(at, hunk.old_start - 1)
        result, at = result + lines[at:start], start
        for line in hunk.lines:
            sign, content = line[:1], line[1:].removesuffix("\r")
            if sign == "+":
                result.append(content)
            elif sign != "\\":
                if at >= len(lines) or _spaceless(lines[at]) != _spaceless(content):
                    return None
                result += [] if sign == "-" else [lines[at]]
                at += 1
    return "\n".join(result + lines[at:])


def _reversed(hunk: Hunk) -> Hunk:
    signs = {"+": "-", "-": "+"}
    return Hunk(hunk.new_start, hunk.old_start, tuple(signs.get(line[:1], line[:1]) + line[1:] for line in hunk.lines))


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n") if "\r" in text else text


def _spaceless(text: str) -> str:
    return text.replace("\t", "").replace(" ", "")
