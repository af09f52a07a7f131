"""The record of the alerts (notifications) raised about a vault. It holds paths and ids, but no text of a note."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from pmm_desktop.problems import PmmError
from pmm_desktop.storage.atomic import write_atomically
from pmm_desktop.storage.folder_mark import FolderMark
from pmm_desktop.storage.folders import cache_folder, make_private
from pmm_desktop.text.phrasing import count, first_and_others

#: Harm that comes within this many seconds of an alert is added to that alert, and raises no new one.
BURST_SECONDS = 120
_MOST_ALERTS = 20
#: A loss dated longer than this before the last check raises no alert. A checkout or a late transcript brings those.
OLDEST_NEWS_SECONDS = 86_400


class Flagged(Struct, frozen=True):
    """An urgent finding, by its rule's id and its file."""

    rule: str
    file: str
    #: When it happened, or 0 if that is not known.
    time: int


#: What a notification says of each rule's findings, before the names of their files.
_NEWS = {
    "risky-instruction": "A risky instruction was written in",
    "reversed": "A rule was reversed in",
    "credential": "A credential was saved in",
    "secrets-tracked": "Git now tracks",
    "forgotten": "Text that you had forgotten is back in",
    "damaged": "There is new damage in",
}
ANNOUNCED_RULES = frozenset(_NEWS)


class Harm(Struct, frozen=True):
    """The damage that an alert reports, as ids and paths only: lost text, and other urgent findings."""

    #: The file of each lost entry, by the entry's id.
    lost: dict[int, str] = {}
    #: The files that are over their limits.
    cut: tuple[str, ...] = ()
    #: The files that are there, and can't be read.
    unreadable: tuple[str, ...] = ()
    #: The other urgent findings, by their ids.
    flagged: dict[str, Flagged] = {}
    #: The notes among `lost` that were deleted whole.
    deleted: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.lost or self.cut or self.unreadable or self.flagged)

    def __str__(self) -> str:
        parts = []
        for rule, news in _NEWS.items():
            if files := list(dict.fromkeys(one.file for one in self.flagged.values() if one.rule == rule)):
                parts.append(f"{news} {first_and_others(*files) or 'a commit message'}.")
        if self.deleted:
            parts.append(f"{first_and_others(*self.deleted)} {'were' if self.deleted[1:] else 'was'} deleted.")
        if lines := [file for file in self.lost.values() if file not in self.deleted]:
            parts.append(f"{first_and_others(*dict.fromkeys(lines))} lost {count(len(lines), 'line')}.")
        if self.cut:
            passed = "their limits" if self.cut[1:] else "its limit"
            parts.append(f"{first_and_others(*self.cut)} passed {passed}, so the agent no longer loads all the text.")
        if self.unreadable:
            parts.append(f"{first_and_others(*self.unreadable)} can no longer be read.")
        return " ".join(parts)


class Alert(Struct, frozen=True):
    #: When the alert was first raised, which is also its id, and when it was last added to, in Unix seconds.
    number: int
    latest: int
    harm: Harm


class AlertBaseline(Struct, frozen=True):
    """The vault's state at the last check for alerts."""

    time: float
    #: The files that were loaded at the start. A vault whose index file is deleted may no longer show its agent.
    loaded: tuple[str, ...]
    #: The findings that were recent enough to be news, whether or not they were announced.
    harm: Harm
    #: A digest of the vault's files and history.
    stamp: str = ""
    #: Tells when another folder has taken the vault's place.
    folder: FolderMark | None = None
    #: False until the first full check. Till then, `harm` has only what is quick to find.
    is_complete: bool = False


class AlertLog(Struct, frozen=True):
    baseline: AlertBaseline
    #: Losses from before this time raise no alert.
    oldest_news: int
    #: The recent losses that commits made, by their changes' ids, with their times. A checkout hides them for a while.
    committed: dict[str, int] = {}
    alerts: tuple[Alert, ...] = ()

    def after(self, look: AlertBaseline, news: Harm, committed: dict[str, int]) -> "AlertLog":
        alerts, now, standing = list(self.alerts), int(look.time), look.harm
        if news and alerts and now - alerts[-1].latest < BURST_SECONDS:
            last = alerts.pop()
            lost = {entry: file for entry, file in last.harm.lost.items() if entry in standing.lost} | news.lost
            cut = tuple(file for file in standing.cut if file in (*last.harm.cut, *news.cut))
            told = (*last.harm.unreadable, *news.unreadable)
            unreadable = tuple(file for file in standing.unreadable if file in told)
            flagged = {id_: one for id_, one in last.harm.flagged.items() if id_ in standing.flagged} | news.flagged
            deleted = tuple(file for file in dict.fromkeys(last.harm.deleted + news.deleted) if file in lost.values())
            alerts.append(Alert(last.number, now, Harm(lost, cut, unreadable, flagged, deleted)))
        elif news:
            alerts.append(Alert(now, now, news))
        oldest = now - OLDEST_NEWS_SECONDS
        recent = {change: when for change, when in (self.committed | committed).items() if when >= oldest}
        return AlertLog(look, oldest, recent, tuple(alerts[-_MOST_ALERTS:]))


def load_alert_log(vault_id: str) -> AlertLog | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode(alert_log_path(vault_id).read_bytes(), type=AlertLog)
    return None


def stored_alert(vault_id: str, number: int) -> Alert | None:
    log = load_alert_log(vault_id)
    return next((alert for alert in (log.alerts if log else ()) if alert.number == number), None)


def save_alert_log(vault_id: str, log: AlertLog) -> None:
    path = alert_log_path(vault_id)
    try:
        make_private(path.parent)
    except OSError as error:
        raise PmmError(f"Can't write to {path.parent}: {error.strerror}.") from error
    write_atomically(path, msgspec.msgpack.encode(log))


def alert_log_path(vault_id: str) -> Path:
    """Return the path of a vault's alert log. It is kept outside the index, so that it survives a rebuild."""
    return cache_folder() / "alerts" / vault_id
