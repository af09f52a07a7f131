import threading
from contextlib import suppress

import pytest
from msgspec.structs import replace

from pmm_desktop.storage.preferences import update_preferences


def test_it_is_used_only_on_request_and_invented_citations_go(pmm, pottery, chat):
    chat.reply = 200, "Night power costs less [1][7] (budget.md, 2026-01-01).\nSources: budget.md"
    pmm("query", pottery, "cheaper")
    assert chat.requests == []
    done = pmm("query", pottery, "cheaper", "--write")
    assert done.stdout == "Night power costs less (decisions.md, 2026-03-16).\n\nSources: decisions.md\n"
    [(path, key, body)] = chat.requests
    assert (path, key, body["model"]) == ("/v1/chat/completions", "Bearer k", "m")
    assert "Power is cheaper" in body["messages"][1]["content"]
    assert "Thermocouple" not in str(body)


FAILURES = {
    "no message": ((500, "x"), "HTTP 500: Internal Server Error"),
    "redirect": ((307, "x"), "HTTP 307"),
    "empty": ((200, None), "its reply is empty"),
    "no choices": ((200, b'{"choices": []}'), "its reply is empty"),
    "no citation": ((200, "Trust me."), "cited none"),
    "nested": ((200, b'{"x":' + b"[" * 100_000), "no chat completion"),
    "not text": ((200, b'{"choices": [{"message": {"content": "\xff"}}]}'), "no chat completion"),
    "message": ((404, b'{"error": {"message": "model \'m\' not found"}}'), "HTTP 404: model 'm' not found"),
    "bare message": ((400, b'{"error": "context is full"}'), "HTTP 400: context is full"),
    "message with 200": ((200, b'{"error": "loading"}'), "(loading)"),
    "thought cut off": ((200, "<think>It may be [1]"), "on thinking"),
    "thought apart": ((200, b'{"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}'), "on thinking"),
}


@pytest.mark.parametrize(("reply", "cause"), FAILURES.values(), ids=FAILURES)
def test_any_failure_falls_back_and_names_its_cause(pmm, pottery, chat, reply, cause):
    chat.reply = reply
    done = pmm("query", pottery, "cheaper", "--write")
    assert done.stdout == pmm("query", pottery, "cheaper").stdout
    assert "built-in answer" in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("text", ["<think>Hm [1].</think>Night [1].", "Hm.</think>\nNight [1].", "Night [1].<think>Hm"])
def test_thinking_is_turned_off_and_never_shown(pmm, pottery, chat, text):
    chat.reply = 200, text
    assert pmm("query", pottery, "cheaper", "--write").stdout.startswith("Night (decisions.md, 2026-03-16).\n")
    assert chat.requests[0][2]["reasoning_effort"] == "none"


def test_a_server_that_rejects_the_switch_is_asked_without_it(pmm, pottery, chat):
    chat.reply = lambda _, body: (400, b"{}") if "reasoning_effort" in body else (200, "Night [1].")
    assert pmm("query", pottery, "cheaper", "--write").stdout.startswith("Night")


def test_with_no_name_the_first_chat_model_is_used(pmm, pottery, chat):
    update_preferences(lambda p: replace(p, endpoint=replace(p.endpoint, model=" ")))
    chat.reply = 200, "Night [1]."
    assert "Written by small" in pmm("query", pottery, "cheaper", "--write").stderr
    assert chat.requests[0][2]["model"] == "small"


@pytest.mark.parametrize("filler", ["clay ", "粘土"])
def test_long_entries_are_cut_to_fit_a_small_context(pmm, vault, chat, filler):
    vault.write({f"n{n}.md": f"{n} {filler * 300}\nThe kiln {n} is hot.\n{filler * 300}\n" for n in range(14)})
    chat.reply = 200, "Hot [12]."
    assert pmm("query", vault, "kiln", "--write").stdout.startswith("Hot (n")
    prompt = chat.requests[0][2]["messages"][1]["content"]
    assert len(prompt.encode()) < 7000
    assert prompt.count("is hot") == 12


def test_a_reply_that_drips_has_one_deadline(pmm, pottery, chat, monkeypatch):
    monkeypatch.setattr("pmm_desktop.models.chat.DEADLINE", 0.3)
    given_up = threading.Event()

    def drip(handler, _):
        handler.send(200, b" ")
        while not given_up.wait(0.02):
            handler.wfile.write(b" ")
        return 200, b""

    chat.reply = drip
    done = pmm("query", pottery, "cheaper", "--write")
    given_up.set()
    assert "had not finished after 0.3 seconds" in done.stderr


def test_a_redirect_is_not_followed(pmm, pottery, chat):
    def redirect(handler, _):
        handler.send_response(307)
        handler.send_header("Location", "/elsewhere")
        handler.send_header("Content-Length", "0")
        handler.end_headers()
        handler.send = lambda *_: None
        return 307, b""

    chat.reply = redirect
    assert "HTTP 307" in pmm("query", pottery, "cheaper", "--write").stderr
    assert [path for path, _, _ in chat.requests] == ["/v1/chat/completions"]


def test_a_proxy_in_the_environment_is_not_used(pmm, pottery, chat, monkeypatch):
    """The test's server is also named as the proxy. A request to a proxy would have a whole URL as its path."""
    for variable in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.setenv(variable, f"http://127.0.0.1:{chat.server_port}")
    for variable in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(variable, raising=False)
    chat.reply = 200, "Night [1]."
    assert pmm("query", pottery, "cheaper", "--write").stdout.startswith("Night")
    assert [path for path, _, _ in chat.requests] == ["/v1/chat/completions"]


def test_an_oversized_reply_is_not_read_to_its_end(pmm, pottery, chat):
    def flood(handler, _):
        with suppress(ConnectionError):
            handler.send(200, b'{"choices": [{"message": {"content": "Night [1]."}}]' + b" " * 2**23 + b"}")
        handler.send = lambda *_: None
        return 200, b""

    chat.reply = flood
    assert "no chat completion" in pmm("query", pottery, "cheaper", "--write").stderr
