"""What PMM's session-start hook leaves out of a file, by the strategy that `config.md` gives it."""

from pmm_desktop.agents.limits import Unloaded
from pmm_desktop.text.dates import leading_date

#: The hook counts only these as entries, so it loads the whole of a file whose dates have no brackets.
_ENTRY_STARTS = ("**[", "**Session")


def left_out(text: str, strategy: str) -> Unloaded | None:
    lines = text.rstrip().split("\n")
    name, _, amount = strategy.partition(":")
    if name == "header":
        sections = [number for number, line in enumerate(lines, 1) if line.startswith("## ")]
        reason = "PMM loads only its first section, as config.md asks"
        return Unloaded(sections[1], len(lines), reason, is_meant=True) if len(sections) > 1 else None
    starts = [at for at, line in enumerate(lines) if line.startswith(_ENTRY_STARTS)]
    if name != "tail" or not amount.isdecimal() or not 0 < (kept := int(amount)) < len(starts):
        return None
    dates = [leading_date(lines[at]) for at in starts]
    reason = f"PMM loads only the last {kept} of its entries"
    if max(dates[:-kept]) > max(dates[-kept:]):
        return Unloaded(1, starts[-kept], f"{reason}, and the newest are not last. Reorder them, or set it to full")
    return Unloaded(1, starts[-kept], f"{reason}, as config.md asks", is_meant=True)
