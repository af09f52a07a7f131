"""Text and HTML that describe agent sessions, and how those sessions used the notes."""

from pmm_desktop.agents.tool_calls import Cause
from pmm_desktop.context.use import NoteUse, VaultUse, Visit
from pmm_desktop.history.sessions.excerpts import LONGEST_REQUEST
from pmm_desktop.history.sessions.model import Author
from pmm_desktop.text.phrasing import count, day_text, how_often, shorten
from pmm_desktop.ui.panels.difference import text_card
from pmm_desktop.ui.panels.rows import span

_ASKED = {
    Cause.PERSON: "You asked",
    Cause.SUBAGENT: "A subagent was told",
    Cause.SCHEDULE: "A scheduled run",
    Cause.HEARTBEAT: "A heartbeat",
    Cause.FLUSH: "A memory flush",
}
_ID_DIGITS = 8


def request_text(author: Author, most: int = LONGEST_REQUEST) -> str:
    """Return a label for why the agent made an edit, such as "You asked: “…”", or else the id of the edit's session.

    The quoted request is cut to `most` characters.
    """
    if not author.cause:
        return f"Written in session {author.session[:_ID_DIGITS]}"
    if author.request:
        return f"{_ASKED[author.cause]}: “{shorten(author.request, most)}”"
    return {Cause.PERSON: "In your session", Cause.SUBAGENT: "By a subagent"}.get(author.cause, _ASKED[author.cause])


def author_html(author: Author) -> str:
    if not author.cause:
        named = f"Session {author.session[:_ID_DIGITS]}" + (f", “{author.title}”," if author.title else "")
        return span("small", f"{named} wrote this note, by its front matter.")
    who, colon, request = request_text(author).partition(": ")
    repeats_it = author.request.startswith(author.title.removesuffix("…"))
    session = f"Session {author.session[:_ID_DIGITS]}" + ("" if repeats_it else f" · {author.title}")
    reading = author.after_reading and span("quiet", f"The agent had just read a {author.after_reading}.")
    return "<br>".join(filter(None, (span("quiet", who + colon) + span("", request), reading, span("small", session))))


def visit_html(visit: Visit) -> str:
    head = f"<b>{span('', visit.deeds.capitalize())}</b> {span('small', day_text(visit.day))}"
    gap = f"<br>{span('warning', 'The version that it left can’t be rebuilt exactly.')}" if visit.has_gap else ""
    return f"{head}<br>{author_html(visit.author)}{gap}"


def use_text(use: NoteUse) -> str:
    """Describe how the agent has used a note, such as "Loaded at every start." Return "" if nothing is known."""
    read = [f"read {how_often(use.reads)}"] * bool(use.reads)
    found = [f"found by {count(use.finds, 'search', 'searches')}"] * bool(use.finds)
    seen = f"{' and '.join(read + found)}, last on {day_text(use.last_day)}." if use.last_day else ""
    if use.is_loaded:
        return f"Loaded at every start. Also {seen}" if seen else "Loaded at every start."
    if use.is_never_read:
        return f"Never read, in any session since {day_text(use.since)}."
    return seen[:1].upper() + seen[1:]


def period_text(use: VaultUse) -> str:
    return f"{count(use.sessions, 'session')} since {day_text(use.since)}"


def author_card(author: Author | None) -> str:
    """A card on the request that led to a change. Empty if that is not known."""
    return text_card("Why it was written", "", author_html(author)) if author else ""
