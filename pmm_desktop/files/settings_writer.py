"""Update the text of `.pmm-desktop.toml` with new settings, keeping the user's comments and order."""

from typing import Any

import msgspec
import tomlkit
from msgspec import Struct
from tomlkit.items import Array

from pmm_desktop.files.settings import FORMAT_VERSION, Correction, Pocket, Project, Settings, decode_settings, explain
from pmm_desktop.problems import PmmError


def with_settings(text: str, settings: Settings) -> str:
    """Return the TOML `text` edited to hold `settings`, keeping the rest. Raises PmmError if either is invalid."""
    try:
        msgspec.convert(msgspec.to_builtins(settings), Settings)
    except msgspec.ValidationError as error:
        raise PmmError(f"These settings can't be saved: {explain(error)}.") from error
    before = decode_settings(text)
    document = tomlkit.parse(text or "# Pockets, projects and subjects for PMM Desktop. You may edit this file.\n")
    document.setdefault("version", FORMAT_VERSION)
    for key in ("pockets", "projects", "subjects"):
        if getattr(settings, key) != getattr(before, key):
            _update_tables(document, key, getattr(settings, key))
    if settings.emerging != before.emerging:
        _update(document.setdefault("emerging", tomlkit.table()), settings.emerging)
    return tomlkit.dumps(document)


def _update_tables(document: tomlkit.TOMLDocument, key: str, values: tuple[Pocket | Project | Correction, ...]) -> None:
    tables = document.setdefault(key, tomlkit.aot())
    names = [value.name for value in values]
    for index in reversed(range(len(tables))):
        if tables[index]["name"] not in names:
            if index < len(names) and all(table["name"] != names[index] for table in tables):  # It was renamed.
                tables[index]["name"] = names[index]
            else:
                del tables[index]
    for value in values:
        if not any(table["name"] == value.name for table in tables):
            tables.append(tomlkit.inline_table() if isinstance(tables, Array) else tomlkit.table())
            tables[-1]["name"] = value.name
        _update(next(table for table in tables if table["name"] == value.name), value)
    if not tables:
        del document[key]


def _update(table: Any, value: Struct) -> None:  # noqa: ANN401 - tomlkit's tables share no type.
    fields = msgspec.json.decode(msgspec.json.encode(value))
    for key in value.__struct_fields__:
        if key not in fields:
            table.pop(key, None)
        elif table.get(key) != fields[key]:
            table[key] = fields[key]
