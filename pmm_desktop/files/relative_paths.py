"""Rewrite the vault paths in a result, so that they start from the folder that the user named.

Inside the app, a source outside the vault has an absolute path, and a project's notes have paths from its memory
folder. A command's `file` is relative to its FOLDER, which may be the project's.
"""

import os
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from pmm_desktop.agents.agent import is_outside
from pmm_desktop.text.decoding import display_name

#: The JSON keys whose values are always paths, and those that may also hold the name of a concept.
_PATH_KEYS = frozenset({"file", "files", "neverRead"})
_NODE_KEYS = frozenset({"id", "source", "target", "fromId", "toId", "members", "path"})
#: The JSON keys of the app's own sentences, which name files.
_SENTENCE_KEYS = frozenset({"message", "summary", "answer"})


class RelativePaths:
    def __init__(self, root: Path, folder: Path, paths: Collection[str] = ()) -> None:
        """`paths` are all that the vault at `root` has or had."""
        self._root, self._folder = root, folder
        self._changing = {path for path in paths if root != folder or is_outside(path)}

    def of(self, path: str) -> str:
        if not path or (self._root == self._folder and not is_outside(path)):
            return path
        try:
            relative = Path(os.path.relpath(self._root / path, self._folder)).as_posix()
        except ValueError:  # It is on another of Windows' drives.
            return path
        return display_name(relative) + "/" * path.endswith("/")

    def in_text(self, text: str) -> str:
        """Rewrite a text's absolute paths, and the relative ones that it cites. Others may be a note's own words."""
        return self._cited.sub(lambda found: self.of(found[0]), text) if self._changing else text

    def in_json(self, value: Any, key: str = "") -> Any:  # noqa: ANN401 - it gives the type that it is given.
        if isinstance(value, dict):
            is_source = "loads" in value and "path" in value  # Its path is absolute on purpose.
            return {name: part if is_source else self.in_json(part, name) for name, part in value.items()}
        if isinstance(value, list | tuple):
            return [self.in_json(part, key) for part in value]
        if not isinstance(value, str):
            return value
        if key in _PATH_KEYS or (
            key in _NODE_KEYS and (value in self._changing or (is_outside(value) and value.endswith(".md")))
        ):
            return self.of(value)
        return self.in_text(value) if key in _SENTENCE_KEYS else value

    @cached_property
    def _cited(self) -> re.Pattern[str]:
        longest_first = sorted(self._changing, key=len, reverse=True)
        outside = "|".join(map(re.escape, filter(is_outside, longest_first))) or "(?!)"
        inside = "|".join(re.escape(path) for path in longest_first if not is_outside(path)) or "(?!)"
        return re.compile(
            rf"(?<![\w/.~-])(?:{outside}|(?:{inside})(?=:\d))|(?:^|(?<=^--- )|(?<=^\+\+\+ ))(?:{inside})(?=:|$)",
            re.MULTILINE,
        )
