"""Ask the user's own model server for a reply, by OpenAI's chat protocol. Slow to import, so import it on demand."""

import os
import queue
import re
import ssl
import threading
import time
from contextlib import suppress
from typing import Any

import httpx2
import msgspec
import truststore

from pmm_desktop.credentials.mask import BY_SIGHT
from pmm_desktop.storage.preferences import Endpoint
from pmm_desktop.text.phrasing import shorten

#: The seconds that all the requests for one reply may take together.
DEADLINE = 90
_MAX_TOKENS = 700
_MAX_REPLY_BYTES = 2**22
_MAX_ERROR_LENGTH = 300
#: Turns off thinking, which would use up the tokens. Ollama reads the first setting, and llama.cpp and vLLM the second.
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
#: Matches a model's thinking. Some templates leave out the opening tag, and a truncated reply lacks the closing one.
_THINKING = re.compile(r"(?is)<think>.*?(?:</think>|\Z)|\A(?:(?!<think>).)*?</think>")


class ChatError(Exception):
    """The server gave no usable reply. The message is a clause that names the cause, such as "its reply is empty"."""


class Completion(msgspec.Struct, frozen=True):
    #: The model's name. Empty if neither the user nor the server names one.
    model: str
    text: str


def complete(endpoint: Endpoint, instructions: str, prompt: str) -> Completion:
    """Return the model's reply to `prompt`, or raise ChatError.

    Text in `prompt` that looks like a credential is masked here. The caller must mask the vault's known credentials.
    """
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": BY_SIGHT.text(prompt)}]
    outcome = queue.SimpleQueue[Completion | Exception]()

    def exchange() -> None:
        try:
            with _client(endpoint) as client:
                outcome.put(_ask(client, endpoint.model.strip(), messages, time.monotonic() + DEADLINE + 1))
        except (ChatError, httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
            outcome.put(error)

    # httpx2's timeouts restart with each byte, so the deadline is kept by waiting for a thread that can be abandoned.
    threading.Thread(target=exchange, daemon=True).start()
    try:
        result = outcome.get(timeout=DEADLINE)
    except queue.Empty:
        raise ChatError(f"it had not finished after {DEADLINE} seconds") from None
    if isinstance(result, Exception):
        raise ChatError(str(result)) from result
    return result


def _client(endpoint: Endpoint) -> httpx2.Client:
    """Return an HTTP client that uses no proxy and follows no redirect, so notes and the key go only to `endpoint`."""
    base = endpoint.url.strip().rstrip("/").removesuffix("/chat/completions")
    if not base.startswith(("http://", "https://")):
        raise ChatError("its address must begin with http:// or https://")
    key = os.environ.get(endpoint.key_variable, "").strip()
    return httpx2.Client(
        base_url=base + ("/v1" if base.count("/") == 2 else ""),
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=DEADLINE + 1,
        follow_redirects=False,
        trust_env=False,
        # A packaged Python would look for certificates where the computer that built it kept them.
        verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )


def _ask(client: httpx2.Client, model: str, messages: list[dict[str, str]], stop_at: float) -> Completion:
    def request(method: str, path: str, body: object = None) -> tuple[httpx2.Response, Any]:
        data = bytearray()
        with client.stream(method, path, json=body) as response:
            for chunk in response.iter_bytes():
                data += chunk
                if len(data) >= _MAX_REPLY_BYTES or time.monotonic() > stop_at:
                    break
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return response, msgspec.json.decode(data)
        return response, None

    if not model:
        with suppress(LookupError, TypeError):  # A server that has only one model may list none, and need no name.
            names = (str(listed["id"]) for listed in request("GET", "models")[1]["data"])
            model = next((name for name in names if "embed" not in name.lower()), "")
    body = {"model": model, "messages": messages, "temperature": 0, "max_tokens": _MAX_TOKENS}
    response, reply = request("POST", "chat/completions", body | _NO_THINKING)
    if response.status_code in (400, 422):  # Some servers reject the settings that they don't know.
        response, reply = request("POST", "chat/completions", body)
    if response.status_code != 200:
        raise ChatError(f"HTTP {response.status_code}: {_error_message(reply) or response.reason_phrase}")
    return Completion(model, _text_of(reply))


def _text_of(reply: object) -> str:
    match reply:
        case {"choices": [{"message": {"content": str(content)}}, *_]} if text := _THINKING.sub("", content).strip():
            return text
        case {"choices": [{"message": dict(message)} as choice, *_]} if (
            message.get("content") or choice.get("finish_reason") == "length"
        ):
            raise ChatError(f"it spent its {_MAX_TOKENS} tokens on thinking; choose a model that thinks less")
        case {"choices": list()}:
            raise ChatError("its reply is empty")
    raise ChatError(_error_message(reply) or "its reply is no chat completion")


def _error_message(reply: object) -> str:
    match reply:
        case {"error": {"message": str(message)}} | {"error": str(message)} | {"message": str(message)}:
            return shorten(" ".join(message.split()), _MAX_ERROR_LENGTH)
    return ""
