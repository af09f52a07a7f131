"""Work out what OpenClaw's tool calls did to markdown files."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pmm_desktop.agents.tool_calls import Action, Effect, PendingCall, Replacement, Touch
from pmm_desktop.agents.tool_paths import absolute, is_markdown, may_touch_notes, shell_touches
from pmm_desktop.agents.transcript_reader import items_at, text_at

TOOLS = frozenset({"read", "write", "edit", "apply_patch", "exec", "memory_search", "memory_get"})
#: The statuses of a failed call. They are needed because most failures have `isError: false`.
_FAILED = frozenset({"error", "blocked", "failed", "forbidden", "approval-pending", "approval-unavailable"})
_FAILURE_AS_TEXT = re.compile(r'\{\s*"status": ?"error"|(?:Error: )?E(?:NOENT|ISDIR|ACCES)\b|Could not find the exact')
#: A stored result may be capped, and may have its credentials masked.
_NOT_WHOLE = re.compile(
    r"\[[^\[\n]*(?:Use offset=|truncated|exceeds)[^\n]*\]\s*\Z|…\(truncated\)…|⚠️ \[Content truncated"
    r"|\A\[(?:compacted|Old tool result|Nested tool output omitted)"
)
_MASKED = re.compile(
    r"(?a)[\w-]{6}…[\w-]{4}(?![\w-])|(?i:key|token|secret|password)[\"']? ?[=:] ?[\"']?\*\*\*(?![\w*])|_REDACTED__"
)
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?", re.MULTILINE)
#: Match the paths in the results of `write` and `edit`, and of `apply_patch`.
_CHANGED_FILE = re.compile(r"(?:Successfully (?:wrote \d+ bytes to|replaced .+? in)|Appended content to) (.+?)\.?$")
_PATCH_SUMMARY = re.compile(r"^([AMD]) (.+)", re.MULTILINE)


def touches(call: PendingCall, text: str, details: object) -> list[Touch]:
    known, arguments = details if isinstance(details, dict) else {}, call.arguments
    has_failed = text_at(known, "status") in _FAILED or any(map(known.get, ("error", "disabled", "exitCode")))
    if has_failed or _FAILURE_AS_TEXT.match(text):
        return []
    match call.tool:
        case "exec" if "code" in arguments:  # A Code Mode script. The calls that it makes have records of their own.
            return []
        case "write" | "edit" | "apply_patch" if not arguments:
            found = list(_changes_named_in(text, call))
        case "exec":
            command = text_at(arguments, "command") or ""
            folder = absolute(text_at(arguments, "workdir") or ".", call.folder)
            return shell_touches(command, folder) if may_touch_notes(command) else []
        case "apply_patch":
            found = list(_patched(text_at(arguments, "input") or "", call.folder))
        case "memory_search":
            paths = dict.fromkeys(text_at(result, "path") or "" for result in items_at(known, "results"))
            found = [Touch(absolute(path, call.folder), Action.SEARCH) for path in paths]
        case _:
            path = absolute(text_at(arguments, "path", "file_path", "filePath", "file") or "", call.folder)
            found = [_file_touch(call, path, text, known)]
    return [touch for touch in found if is_markdown(touch.path)]


def _file_touch(call: PendingCall, path: str, text: str, details: Mapping[str, Any]) -> Touch:
    tool, arguments = call.tool, call.arguments
    if tool == "write":
        content = text_at(arguments, "content")
        appends = details.get("appendOnly") or text.startswith("Appended content to")
        return Touch(path, Action.WRITE, Effect(appended=content or "") if appends else Effect(after=content))
    if tool == "edit":
        edits = [_replacement(edit) for edit in [*items_at(arguments, "edits"), arguments]]
        return Touch(path, Action.EDIT, Effect(edits=tuple(filter(None, edits))))
    is_part = arguments.get("offset", 1) not in (None, 0, 1) or details.get("truncation") or _NOT_WHOLE.search(text)
    # memory_get gives a file that is missing as an empty one, and does not always say when it gives a part.
    is_whole = tool == "read" and text and not is_part
    return Touch(path, Action.READ, Effect(before=text, is_masked=bool(_MASKED.search(text))) if is_whole else None)


def _changes_named_in(result: str, call: PendingCall) -> Iterator[Touch]:
    """Yield the files that a call changed, when its input was too long to log. Their new text is not known."""
    if call.tool == "apply_patch":
        for verb, path in _PATCH_SUMMARY.findall(result):
            yield Touch(absolute(path, call.folder), Action.WRITE if verb == "A" else Action.EDIT, removes=verb == "D")
    elif changed := _CHANGED_FILE.match(result):
        yield Touch(absolute(changed[1], call.folder), Action.WRITE if call.tool == "write" else Action.EDIT)


def _replacement(edit: object) -> Replacement | None:
    old = text_at(edit, "oldText", "old_string", "old_text", "oldString")
    new = text_at(edit, "newText", "new_string", "new_text", "newString")
    return None if old is None or new is None else Replacement(old, new)


def _patched(patch: str, folder: str) -> Iterator[Touch]:
    files = list(_PATCHED_FILE.finditer(patch))
    for file, end in zip(files, [*(later.start() for later in files[1:]), len(patch)], strict=False):
        verb, path = file[1], absolute(file[2].strip(), folder)
        body = re.split(r"(?m)^\*\*\* End Patch", patch[file.end() : end])[0]
        if verb == "Add":
            yield Touch(path, Action.WRITE, Effect(after=_side(body, "+")))
        elif verb == "Delete":
            yield Touch(path, Action.EDIT, removes=True)
        else:
            hunks = filter(str.strip, re.split(r"(?m)^@@.*\n", body))
            effect = Effect(edits=tuple(Replacement(_side(hunk, " -")[:-1], _side(hunk, " +")[:-1]) for hunk in hunks))
            moved_to = absolute(file[3].strip(), folder) if file[3] else ""
            yield Touch(path, Action.EDIT, effect, removes=bool(moved_to), moved_to=moved_to)


def _side(hunk: str, signs: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk.removesuffix("\n").split("\n") if (line[:1] or " ") in signs)
