"""One exchange with the user's own model server, by OpenAI's chat protocol."""

import http.client
import os
import queue
import re
import ssl
import threading
import time
import urllib.request
from collections.abc import Mapping
from typing import TypeVar

import msgspec
from msgspec import Struct

from pmm_desktop.credentials.mask import BY_SIGHT
from pmm_desktop.storage.preferences import Endpoint
from pmm_desktop.text.words import shorten

T = TypeVar("T")
#: In seconds, for the whole exchange.
DEADLINE = 90
_MAX_TOKENS = 700
_MAX_BYTES = 2**22
_LONGEST_MESSAGE = 300
#: A model that thinks would spend all its tokens on it. Ollama heeds the first, and llama.cpp and vLLM the second.
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
#: Some templates open the tag themselves, and a reply that is cut off never closes it.
_THINKING = re.compile(r"(?is)<think>.*?(?:</think>|\Z)|\A(?:(?!<think>).)*?</think>")


class ChatError(Exception):
    """Its text is a clause that names the cause."""


class _RejectedError(ChatError):
    """The server finds fault with the request."""


class _Message(Struct):
    content: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: list[_Choice]


class _Model(Struct):
    id: str


class _Models(Struct):
    data: list[_Model] | None = None


class _Fault(Struct):
    message: str = ""


class _Failure(Struct):
    error: _Fault | str = ""
    message: str = ""


class Completion(Struct, frozen=True):
    #: Empty if the server names none.
    model: str
    text: str


def complete(endpoint: Endpoint, instructions: str, prompt: str) -> Completion:
    """The vault's text in the prompt has had the vault's mask. A key in the user's own question is masked here.

    A socket's timeout starts anew with each byte, so the exchange gets a thread, which can be left behind.
    """
    outcome = queue.SimpleQueue[Completion | Exception]()

    def exchange() -> None:
        try:
            outcome.put(_Exchange(endpoint).complete(instructions, BY_SIGHT.text(prompt)))
        except (ChatError, OSError, ValueError, http.client.HTTPException) as error:
            outcome.put(error)

    threading.Thread(target=exchange, daemon=True).start()
    try:
        result = outcome.get(timeout=DEADLINE)
    except queue.Empty:
        raise ChatError(f"it had not finished after {DEADLINE} seconds") from None
    if isinstance(result, Exception):
        raise ChatError(str(result)) from result
    return result


class _Exchange:
    def __init__(self, endpoint: Endpoint) -> None:
        base = endpoint.url.strip().rstrip("/").removesuffix("/chat/completions")
        if not base.startswith(("http://", "https://")):
            raise ChatError("its address must begin with http:// or https://")
        self._endpoint, self._base = endpoint, base + ("/v1" if base.count("/") == 2 else "")
        self._give_up_at = time.monotonic() + DEADLINE + 1

    def complete(self, instructions: str, prompt: str) -> Completion:
        model = self._endpoint.model.strip() or self._first_model()
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": prompt}]
        body = {"model": model, "messages": messages, "temperature": 0, "max_tokens": _MAX_TOKENS}
        try:
            reply = self._request("chat/completions", body | _NO_THINKING, _Completion)
        except _RejectedError:
            reply = self._request("chat/completions", body, _Completion)
        for choice in reply.choices[:1]:
            if text := _THINKING.sub("", choice.message.content or "").strip():
                return Completion(model, text)
            if choice.message.content or choice.finish_reason == "length":
                raise ChatError(f"it spent its {_MAX_TOKENS} tokens on thinking; choose a model that thinks less")
        raise ChatError("its reply is empty")

    def _first_model(self) -> str:
        """Empty if it lists none: a server of one model may need no name."""
        try:
            listed = self._request("models", None, _Models).data or []
        except ChatError:
            return ""
        return next((model.id for model in listed if "embed" not in model.id.lower()), "")

    def _request(self, path: str, body: Mapping[str, object] | None, shape: type[T]) -> T:
        data = msgspec.json.encode(body) if body else None
        request = urllib.request.Request(f"{self._base}/{path}", data, {"Content-Type": "application/json"})
        if key := os.environ.get(self._endpoint.key_variable):
            request.add_header("Authorization", f"Bearer {key}")
        # With no proxy or redirect handler, the entries go to the address that the user gave and to no other.
        opener, reply = urllib.request.OpenerDirector(), bytearray()
        opener.add_handler(urllib.request.HTTPHandler())
        opener.add_handler(urllib.request.HTTPSHandler(context=_system_trust()))
        with opener.open(request, timeout=DEADLINE + 1) as response:
            while len(reply) < _MAX_BYTES and time.monotonic() < self._give_up_at and (piece := response.read1()):
                reply += piece
        if response.status == http.client.OK and (decoded := _decoded(reply, shape)):
            return decoded
        said = _server_message(reply)
        if response.status == http.client.OK:
            raise ChatError(said or "its reply is no chat completion")
        is_rejected = response.status in (http.client.BAD_REQUEST, http.client.UNPROCESSABLE_ENTITY)
        raise (_RejectedError if is_rejected else ChatError)(f"HTTP {response.status}: {said or response.reason}")


def _system_trust() -> ssl.SSLContext:
    """A packaged Python looks for authorities' certificates where the computer that built it kept them."""
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _decoded(reply: bytearray, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(reply, type=shape)
    except (msgspec.DecodeError, RecursionError):
        return None


def _server_message(reply: bytearray) -> str:
    failure = _decoded(reply, _Failure) or _Failure()
    said = failure.error.message if isinstance(failure.error, _Fault) else failure.error or failure.message
    return shorten(" ".join(said.split()), _LONGEST_MESSAGE)
