"""Keep a result small enough for an agent's context."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

import msgspec

from pmm_desktop.cli.command import Json, Option
from pmm_desktop.credentials.mask import UNMASKED, Mask
from pmm_desktop.problems import PmmError
from pmm_desktop.text.phrasing import shorten

T = TypeVar("T")
#: In characters of JSON, which is about 6,000 tokens in English.
MOST_IN_A_RESULT = 20_000
LONGEST_TEXT = 500
MOST_ROWS = 25
#: For lists whose rows are long.
MOST_QUOTES = 12
MOST_FILES_OF_A_ROW = 5
_FEWEST_ROWS = 1
ROW_LIMIT = Option(f"the most results wanted; no more than {MOST_ROWS} are given")
RowLimit = Annotated[int, ROW_LIMIT]
VAULT_NAME = Option("a vault's name or path; not needed where only one is served")
#: In bytes of JSON. The rest of a result is left for what stands beside the rows.
_PAGE_BYTES = 16_000


def bounded(result: Json, most_rows: int) -> Json:
    """Shorten a result's texts and lists for an agent's context. A cut list gets a `NAME_omitted` count beside it."""
    cut: Json = _cut(msgspec.to_builtins(result), most_rows)
    is_too_long = len(msgspec.json.encode(cut).decode()) > MOST_IN_A_RESULT
    return bounded(result, most_rows * 3 // 4) if is_too_long and most_rows > _FEWEST_ROWS else cut


def page_of(name: str, rows: Sequence[object], page: int) -> Json:
    """Return one page of `rows` under `name`, with its number and the count of `pages`. Raises PmmError."""
    return masked_page_of(name, rows, page, lambda row, _mask: row, UNMASKED)


def masked_page_of(name: str, items: Sequence[T], page: int, row_of: Callable[[T, Mask], object], mask: Mask) -> Json:
    """As `page_of`, for rows that are masked as they are made. That is slow, so only those of the one page are."""
    pages, room = [list[T]()], _PAGE_BYTES
    for item in items:
        if (size := len(msgspec.json.encode(row_of(item, UNMASKED))) + 1) > room and pages[-1]:
            pages.append([])
            room = _PAGE_BYTES
        pages[-1].append(item)
        room -= size
    if not 1 <= page <= len(pages):
        raise PmmError(f"There is no page {page}. The pages are 1 to {len(pages)}.")
    return {"page": page, "pages": len(pages), name: [row_of(item, mask) for item in pages[page - 1]]}


def _cut(value: Any, most_rows: int) -> Any:  # noqa: ANN401 - it gives the type that it is given.
    if isinstance(value, dict):
        lists = {key: part for key, part in value.items() if isinstance(part, list | tuple)}
        omitted = {f"{key}_omitted": len(part) - most_rows for key, part in lists.items() if len(part) > most_rows}
        return {key: _cut(part, most_rows) for key, part in value.items()} | omitted
    if isinstance(value, list | tuple):
        return [_cut(row, most_rows) for row in value[:most_rows]]
    return shorten(value, LONGEST_TEXT) if isinstance(value, str) else value
