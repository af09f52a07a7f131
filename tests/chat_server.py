"""A chat server on this machine, set as the user's endpoint."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from msgspec.structs import replace

from pmm_desktop.storage.preferences import Endpoint, update_preferences


class Model(BaseHTTPRequestHandler):
    """Its server's `reply` is a status and a text or a body, or a function of the request that gives them."""

    def do_GET(self):
        self.send(200, json.dumps({"data": [{"id": "nomic-embed-text"}, {"id": "small"}]}).encode())

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        status, text = self.server.reply(self, body) if callable(self.server.reply) else self.server.reply
        completion = {"choices": [{"message": {"role": "assistant", "content": text}}]}
        self.send(status, text if isinstance(text, bytes) else json.dumps(completion).encode())

    def send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def chat(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("MODEL_KEY", "k")
        update_preferences(
            lambda p: replace(p, endpoint=Endpoint(f"http://127.0.0.1:{server.server_port}", "m", "MODEL_KEY"))
        )
        yield server
        server.shutdown()
