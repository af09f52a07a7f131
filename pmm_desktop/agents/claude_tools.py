"""Work out from a Claude Code transcript what each tool call did to markdown files."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import msgspec

from pmm_desktop.agents.powershell import as_posix_command
from pmm_desktop.agents.tool_calls import Action, Effect, Hunk, PendingCall, Replacement, Touch
from pmm_desktop.agents.tool_paths import absolute, is_markdown, may_touch_notes, shell_touches
from pmm_desktop.agents.transcript_reader import items_at, text_at, text_of

Details = Mapping[str, Any]
#: The Read tool returns at most this many lines, and this many characters of each.
_READ_LIMIT = 2000
_NUMBERED = re.compile(r"^ *(\d+)[→\t](.*)", re.MULTILINE)
_IS_CUT = re.compile(r"\[\d+ lines truncated\]|<persisted-output>")
#: Matches the warning that ends a memory index that was too long to load whole.
_CUT_WARNING = re.compile(r"^> WARNING: .*(?:was loaded|limit)", re.MULTILINE)
#: Matches the path that starts a line of Grep's or Glob's output, but not a path in another kind of file's text.
_FOUND = re.compile(r"^((?:[A-Za-z]:)?(?:(?!\.\w+-\d*-)[^:\n])+?\.md)(?=[:-]|$)", re.MULTILINE | re.IGNORECASE)


def may_matter(tool: str, arguments: object) -> bool:
    if tool in _SHELLS:
        return may_touch_notes(_command(tool, arguments))
    return isinstance(arguments, dict) and (tool in _SEARCHES or is_markdown(text_at(arguments, "file_path") or ""))


def touches(call: PendingCall, content: object, details: object) -> list[Touch]:
    """Return what a tool call did to each file, or [] if the call failed.

    `content` is the result that the model saw. `details` is the transcript's structured result, `toolUseResult`.
    A subagent's calls often lack `details`.
    """
    text, known = text_of(content), details if isinstance(details, dict) else {}
    is_error = text.startswith("<tool_use_error>") or (isinstance(details, str) and details.startswith("Error"))
    # A staged change is held for the computer's owner to review, and the file is as it was.
    if is_error or known.get("interrupted") or known.get("staged"):
        return []
    if call.tool in _SHELLS:
        return shell_touches(_command(call.tool, call.arguments), call.folder)
    if call.tool in _SEARCHES:
        return [Touch(absolute(path, call.folder), _SEARCHES[call.tool]) for path in _found(call, text, known)]
    action, effect_of = _FILE_TOOLS[call.tool]
    return [Touch(absolute(call.arguments["file_path"], call.folder), action, effect_of(call.arguments, text, known))]


def given(attachment: object, folder: str) -> list[Touch]:
    """Return the markdown files that Claude Code attached to a conversation, without their possibly truncated text."""
    match text_at(attachment, "type"):
        case "relevant_memories":
            action, files = Action.SEARCH, items_at(attachment, "memories")
        case "file" | "nested_memory":
            action, files = Action.GIVEN, [attachment]
        case _:
            return []
    paths = (text_at(file, "path", "filename") or "" for file in files)
    return [Touch(absolute(path, folder), action) for path in paths if is_markdown(path)]


def instruction_files(attachment: object) -> list[tuple[str, str, str]]:
    """Return the path, type and text of each file that an `instructions` attachment gave at a session's start."""
    files = items_at(attachment, "files") if text_at(attachment, "type") == "instructions" else []
    return [
        (path, text_at(file, "type") or "", text)
        for file in files
        if (path := text_at(file, "path")) and (text := text_at(file, "content")) is not None
    ]


def was_cut(given_text: str) -> bool:
    return bool(_CUT_WARNING.search(given_text))


def index_at_start(attachment: object, folder: str) -> Touch | None:
    """Return the memory index as an `instructions` attachment has it, unless the index was cut."""
    for path, kind, text in instruction_files(attachment):
        if kind == "AutoMem" and text.strip() and not was_cut(text):
            return Touch(absolute(path, folder), Action.GIVEN, Effect(before=f"{text.rstrip()}\n", is_from_start=True))
    return None


def _command(tool: str, arguments: object) -> str:
    command = text_at(arguments, "command") or ""
    return as_posix_command(command) if tool == "PowerShell" else command


def _found(call: PendingCall, text: str, details: Details) -> list[str]:
    if is_markdown(searched := text_at(call.arguments, "path") or ""):
        return [] if text.startswith(("No matches", "No files")) else [searched]
    named = [name for name in items_at(details, "filenames") if isinstance(name, str)]
    return list(dict.fromkeys(filter(is_markdown, named or _FOUND.findall(text_at(details, "content") or text))))


def _read(arguments: Details, text: str, details: Details) -> Effect | None:
    file = details.get("file")
    if isinstance(file, dict) and (content := text_at(file, "content")) is not None:
        is_whole = file.get("startLine", 1) in (0, 1) and file.get("numLines") == file.get("totalLines")
        is_whole &= "totalLines" in file or not (arguments.get("limit") or arguments.get("offset"))
        lines = content.split("\n")
    else:
        numbered = _NUMBERED.findall(text)
        is_whole = not (details or arguments.get("limit") or arguments.get("offset") or _IS_CUT.search(text))
        is_whole &= 0 < len(numbered) < _READ_LIMIT and all(int(n) == at for at, (n, _) in enumerate(numbered, 1))
        lines = [line for _, line in numbered]
    return Effect(before="\n".join(lines)) if is_whole and max(map(len, lines)) < _READ_LIMIT else None


def _write(arguments: Details, text: str, details: Details) -> Effect | None:
    """Return the effect of a Write call. If the user changed the proposed text, `details` has what was written."""
    after = text_at(details if details.get("userModified") else {}, "content") or text_at(arguments, "content")
    if details.get("type") == "create" or text.startswith("File created"):
        return Effect(after=after, creates=True)
    before = text_at(details, "originalFile")
    return Effect(before, after, patch=_patch(details) if before is None else ())


def _edit(arguments: Details, _text: str, details: Details) -> Effect | None:
    edits = []
    for edit in items_at(arguments, "edits") or [details if details.get("userModified") else arguments]:
        old, new = text_at(edit, "old_string", "oldString"), text_at(edit, "new_string", "newString")
        if old is None or new is None:
            return None
        edits.append(Replacement(old, new, bool(edit.get("replace_all") or edit.get("replaceAll"))))
    if len(edits) == 1 and not edits[0].old:
        return Effect(after=edits[0].new)
    return Effect(text_at(details, "originalFile", "originalFileContents"), edits=tuple(edits), patch=_patch(details))


def _patch(details: Details) -> tuple[Hunk, ...]:
    with suppress(msgspec.ValidationError):
        return msgspec.convert(details.get("structuredPatch"), tuple[Hunk, ...])
    return ()


_SHELLS = ("Bash", "PowerShell")
_SEARCHES = {"Grep": Action.SEARCH, "Glob": Action.LIST}
_FILE_TOOLS: dict[str, tuple[Action, Callable[[Details, str, Details], Effect | None]]] = {
    "Read": (Action.READ, _read),
    "Write": (Action.WRITE, _write),
    "Edit": (Action.EDIT, _edit),
    "MultiEdit": (Action.EDIT, _edit),
}
TOOLS = frozenset({*_SHELLS, *_SEARCHES, *_FILE_TOOLS})
