"""Make up Claude Code transcripts for the demo vault's commits (chapters) that have a user's request in `story.txt`."""

import itertools
import json
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pmm_desktop.service.demo.story import Chapter

#: The vault's path as the transcripts give it.
_HOME = "/home/ines/Tidewater"
_SESSION_SECONDS = 1800
_SECONDS_BETWEEN_RECORDS = 20


def transcript_of(chapter: Chapter, before: dict[str, str]) -> tuple[str, str]:
    """Return the file name and text of a demo commit's transcript. `before` has each file's text before the commit."""
    session = str(uuid.uuid5(uuid.NAMESPACE_URL, chapter.message))
    clock = itertools.count(chapter.time - _SESSION_SECONDS, _SECONDS_BETWEEN_RECORDS)

    def record(kind: str, content: object) -> str:
        time = datetime.fromtimestamp(next(clock), UTC).isoformat()
        message = {"role": kind, "content": content}
        return json.dumps({"type": kind, "sessionId": session, "timestamp": time, "cwd": _HOME, "message": message})

    title, _, request = chapter.request.partition("\n")
    lines = [json.dumps({"type": "ai-title", "aiTitle": title}), record("user", request)]
    for number, (tool, arguments, result) in enumerate(_calls(chapter, before)):
        call = f"{session}-{number}"
        lines.append(record("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}]))
        lines.append(record("user", [{"type": "tool_result", "tool_use_id": call, "content": result}]))
    return f"{session}.jsonl", "".join(f"{line}\n" for line in lines)


def _calls(chapter: Chapter, before: dict[str, str]) -> Iterator[tuple[str, dict[str, Any], str]]:
    changed = [path for path, text in chapter.files.items() if before.get(path) != text]
    for path in filter(before.__contains__, dict.fromkeys([*chapter.used, *chapter.drafts, *changed])):
        numbered = (f"{number}\t{line}" for number, line in enumerate(before[path].split("\n"), 1))
        yield "Read", {"file_path": f"{_HOME}/{path}"}, "\n".join(numbered)
    last = ((path, chapter.files[path]) for path in dict.fromkeys([*changed, *chapter.drafts]))
    for path, text in [*chapter.drafts.items(), *last]:
        yield "Write", {"file_path": f"{_HOME}/{path}", "content": text}, "The file has been written."
