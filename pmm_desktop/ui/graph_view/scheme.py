"""Serves the graph page and its data under the `pmm://` URL scheme, so that no port is opened."""

import re
from pathlib import Path

from PySide6.QtCore import QBuffer, QFile, QObject
from PySide6.QtWebEngineCore import QWebEngineUrlRequestJob, QWebEngineUrlScheme, QWebEngineUrlSchemeHandler

from pmm_desktop.graph.page import WEB
from pmm_desktop.ui.graph_view.scenes import Scenes

SCHEME = b"pmm"
PAGE = "pmm://app/index.html"
_TYPES = {
    ".ttf": b"font/ttf",
    ".html": b"text/html",
    ".css": b"text/css",
    ".js": b"text/javascript",
    "": b"application/json",
}


def register_scheme() -> None:
    """Register the `pmm://` URL scheme with Qt. Call this before the QApplication is created."""
    flag = QWebEngineUrlScheme.Flag
    scheme = QWebEngineUrlScheme(SCHEME)
    scheme.setSyntax(QWebEngineUrlScheme.Syntax.Host)
    scheme.setFlags(flag.SecureScheme | flag.CorsEnabled | flag.FetchApiAllowed)
    QWebEngineUrlScheme.registerScheme(scheme)


class SchemeHandler(QWebEngineUrlSchemeHandler):
    def __init__(self, scenes: Scenes, parent: QObject) -> None:
        super().__init__(parent)
        self._scenes = scenes
        self._files = {
            f"/{path.relative_to(WEB).as_posix()}": path
            for path in WEB.rglob("*")
            if path.suffix in _TYPES and path.is_file()
        }

    def requestStarted(self, job: QWebEngineUrlRequestJob) -> None:
        path = job.requestUrl().path()
        if (content := self._content(path)) is None:
            job.fail(QWebEngineUrlRequestJob.Error.UrlNotFound)
            return
        buffer = QBuffer(job)
        buffer.setData(content)
        job.reply(_TYPES[Path(path).suffix], buffer)

    def _content(self, path: str) -> bytes | None:
        if path == "/qwebchannel.js":
            script = QFile(":/qtwebchannel/qwebchannel.js")
            return bytes(script.readAll().data()) if script.open(QFile.OpenModeFlag.ReadOnly) else None
        # A scene is fetched from here three times as fast as the bridge carries it.
        if numbers := re.fullmatch(r"/data/scene/(\d+)/(\d+)", path):
            return self._scenes.between(int(numbers[1]), int(numbers[2]))
        return self._files[path].read_bytes() if path in self._files else None
