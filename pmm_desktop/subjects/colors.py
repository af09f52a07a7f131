"""A colour for each subject, which it keeps as others come and go."""

import zlib
from collections.abc import Iterable

#: Far enough apart to tell neighbours by, on a light ground and a dark.
_COLORS = (
    "#60a5fa", "#f472b6", "#34d399", "#fbbf24", "#a78bfa", "#fb7185", "#22d3ee", "#a3e635", "#fb923c",
    "#818cf8", "#e879f9", "#2dd4bf", "#d4a373", "#4ade80", "#f87171", "#38bdf8",
)  # fmt: skip


def colors_for(ids: Iterable[str]) -> dict[str, str]:
    """Weightiest first. Each takes the colour that its id points to, or the next that no weightier one has."""
    colors: dict[str, str] = {}
    free: list[str] = []
    for id_ in ids:
        free = free or list(_COLORS)
        wanted = zlib.crc32(id_.encode()) % len(_COLORS)
        colors[id_] = next(color for color in _COLORS[wanted:] + _COLORS[:wanted] if color in free)
        free.remove(colors[id_])
    return colors
