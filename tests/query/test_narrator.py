import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from msgspec.structs import replace

from pmm_desktop.storage.preferences import Endpoint, update_preferences


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        status, text = self.server.reply
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("MODEL_KEY", "k")
        update_preferences(
            lambda p: replace(p, endpoint=Endpoint(f"http://127.0.0.1:{server.server_port}", "m", "MODEL_KEY"))
        )
        yield server
        server.shutdown()


def test_it_is_used_only_on_request_and_invented_citations_go(pmm, pottery, model):
    model.reply = 200, "Night power costs less [1][7] (budget.md, 2026-01-01).\nSources: budget.md"
    pmm("query", pottery, "cheaper")
    assert model.requests == []
    done = pmm("query", pottery, "cheaper", "--write")
    assert done.stdout == "Night power costs less (decisions.md, 2026-03-16).\n\nSources: decisions.md\n"
    [(path, key, body)] = model.requests
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer k", "m")
    assert "Power is cheaper" in body["messages"][1]["content"]
    assert "Thermocouple" not in str(body)


@pytest.mark.parametrize("reply", [(500, "x"), (307, "x"), (200, None), (200, "Trust me.")])
def test_any_failure_falls_back_and_says_so(pmm, pottery, model, reply):
    model.reply = reply
    done = pmm("query", pottery, "cheaper", "--write")
    assert done.stdout == pmm("query", pottery, "cheaper").stdout
    assert "built-in answer" in done.stderr
