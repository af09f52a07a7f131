"""Desktop notifications on Linux, by D-Bus.

`QSystemTrayIcon` is not used: on Linux it misses clicks on most of its notifications, and mistakes clicks on other
programs' notifications for its own. Also, `pmm watch` runs without Qt.
"""

import queue
import sys
import threading
from contextlib import suppress
from html import escape
from typing import Any

from pmm_desktop.credentials.mask import BY_SIGHT
from pmm_desktop.service.projects.programs import ICON, start
from pmm_desktop.service.watching.news import Alarm

_SERVICE = "org.freedesktop.Notifications"
_PATH = "/org/freedesktop/Notifications"
_PATIENCE_SECONDS = 3
#: The timeout that lets the desktop decide how long to show a notification.
_USUAL_TIME = -1


class Notifier:
    def __init__(self) -> None:
        self._router: Any = None
        #: The alarm of each notification, by the id that the desktop gave the notification.
        self._shown: dict[int, Alarm] = {}
        self._clicks: queue.Queue[Any] = queue.Queue()
        self._lock = threading.Lock()
        threading.Thread(target=self._follow_clicks, daemon=True).start()

    def notify(self, alarm: Alarm) -> bool:
        """Show an alarm, in place of an earlier one with the same key. Return whether the desktop accepted it."""
        with self._lock:
            earlier = next((number for number, shown in self._shown.items() if shown.key == alarm.key), 0)
            if number := self.say(alarm.title, str(alarm.alert.harm), earlier, ("default", "Show")):
                self._shown.pop(earlier, None)
                self._shown[number] = alarm
        return bool(number)

    def say(self, title: str, text: str, replaced: int = 0, actions: tuple[str, ...] = ()) -> int:
        """Show a notification, with credentials masked, and return its id. Return 0 if that fails, or outside Linux."""
        if sys.platform != "linux":
            return 0
        from jeepney import DBusErrorResponse
        from jeepney.io.common import RouterClosed

        title, text = BY_SIGHT.within((title, text))
        try:
            (capabilities,) = self._call("GetCapabilities")
            body = escape(text, quote=False) if "body-markup" in capabilities else text
            hints = {"desktop-entry": ("s", "pmm-desktop")}
            values = "PMM Desktop", replaced, str(ICON), title, body, list(actions), hints, _USUAL_TIME
            return int(self._call("Notify", "susssasa{sv}i", values)[0])
        except DBusErrorResponse:
            return 0
        except (OSError, KeyError, ValueError, RuntimeError, RouterClosed):  # There is no bus, or it has gone.
            self._router = None
            return 0

    def _call(self, method: str, signature: str | None = None, values: tuple[object, ...] = ()) -> tuple[Any, ...]:
        from jeepney import DBusAddress, MatchRule, message_bus, new_method_call
        from jeepney.io.threading import DBusRouter, open_dbus_connection
        from jeepney.wrappers import unwrap_msg

        if not self._router:
            self._router = DBusRouter(open_dbus_connection())
            clicks = MatchRule(type="signal", interface=_SERVICE, member="ActionInvoked", path=_PATH)
            self._router.filter(clicks, queue=self._clicks)
            self._router.send(message_bus.AddMatch(clicks))
        call = new_method_call(DBusAddress(_PATH, _SERVICE, _SERVICE), method, signature, values)
        return tuple(unwrap_msg(self._router.send_and_get_reply(call, timeout=_PATIENCE_SECONDS)))

    def _follow_clicks(self) -> None:
        while True:
            number, _action = self._clicks.get().body
            if alarm := self._shown.get(number):
                with suppress(OSError):
                    start(alarm.command)
