"""A real model, downloaded once for all tests, and a stand-in for Hugging Face that serves it well or badly."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from pmm_desktop.models.catalog import GRAPH_FILE, TOKENIZER_FILE, models_folder
from tests.support import RUN

SMALL_MODEL = "Xenova/all-MiniLM-L6-v2"


def run_pmm(*arguments, **environment):
    """In a process of its own: Hugging Face's library reads its variables once."""
    command = [sys.executable, "-c", RUN, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


class Hub(ThreadingHTTPServer):
    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.fault, self.headers = folder, "", []
        #: A download that "stalls" waits for this, halfway through.
        self.released = threading.Event()

    def fail(self, fault):
        self.fault = fault
        if fault == "gone":
            self.shutdown()
            self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self._begin()

    def do_GET(self):
        body, fault = self._begin(), self.server.fault if self.path.endswith(GRAPH_FILE) else ""
        with suppress(ConnectionError):
            self.wfile.write(
                body[: len(body) // 2] if fault in ("cut", "stalls") else body[::-1] if fault == "altered" else body
            )
        if fault == "stalls":
            self.server.released.wait()

    def _begin(self):
        self.server.headers.append(self.headers)
        if self.server.fault == "login page":
            body = b"<html>Please sign in</html>"
        elif self.path.startswith("/api/"):
            files = [{"rfilename": name} for name in (GRAPH_FILE, TOKENIZER_FILE)]
            body = json.dumps({"id": SMALL_MODEL, "siblings": files}).encode()
        else:
            body = (self.server.folder / self.path.rpartition("/")[2]).read_bytes()
        self.send_response(404 if self.server.fault == "missing" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.end_headers()
        return body

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session")
def installation(tmp_path_factory):
    """The folder that `pmm model download` leaves. The xdist workers of one run share a single download."""
    own_folder = tmp_path_factory.getbasetemp()
    home = (own_folder.parent if "PYTEST_XDIST_WORKER" in os.environ else own_folder) / "model"
    home.mkdir(exist_ok=True)
    with FileLock(home.with_suffix(".lock")):
        if not any(home.rglob("model.json")):
            done = run_pmm("model", "download", "--name", SMALL_MODEL, PMM_DESKTOP_HOME=str(home), HOME=str(home))
            assert done.returncode == 0, done.stderr
    return next(home.rglob("model.json")).parent


@pytest.fixture
def model_files(installation):
    return next(installation.rglob(GRAPH_FILE)).parent


@pytest.fixture
def model(installation, home):
    """The small model is installed."""
    shutil.copytree(installation, models_folder())


@pytest.fixture
def hub(model_files, monkeypatch):
    server = Hub(model_files)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.released.set()
    server.fail("gone")
