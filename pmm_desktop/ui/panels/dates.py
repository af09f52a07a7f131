"""Write the date of something that may be recent."""

from datetime import date, timedelta

from pmm_desktop.text.phrasing import day_text


def recent_day_text(day: str) -> str:
    """Write an ISO date as `day_text` does, or as "Today" or "Yesterday"."""
    today = date.today()
    return {today.isoformat(): "Today", (today - timedelta(1)).isoformat(): "Yesterday"}.get(day) or day_text(day)
