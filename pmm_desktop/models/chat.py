"""Ask the user's own model server for a reply, by OpenAI's chat protocol. Slow to import, so import it on demand."""

import os
import queue
import re
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import httpx2
import msgspec
import truststore

from pmm_desktop.credentials.mask import BY_SIGHT
from pmm_desktop.storage.preferences import Endpoint
from pmm_desktop.text.phrasing import shorten

Json = dict[str, Any]
#: The seconds that all the requests for one reply may take together, unless the caller allows more.
DEADLINE = 90
_MAX_TOKENS = 700
#: OpenAI's reasoning models count their reasoning against the limit on the reply.
_TOKENS_FOR_REASONING = 8000
_MAX_REPLY_BYTES = 2**22
_MAX_ERROR_LENGTH = 300
#: Turns off thinking, which would use up the tokens. Ollama reads the first setting, and llama.cpp and vLLM the second.
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
#: OpenAI's reasoning models refuse `max_tokens` and a temperature of 0, and name the setting.
_REFUSED_BY_REASONING_MODELS = re.compile(r"max_(?:completion_)?tokens|temperature")
#: Matches a model's thinking. Some templates leave out the opening tag, and a truncated reply lacks the closing one.
_THINKING = re.compile(r"(?is)<think>.*?(?:</think>|\Z)|\A(?:(?!<think>).)*?</think>")


class ChatError(Exception):
    """The server gave no usable reply. The message is a clause that names the cause, such as "its reply is empty"."""


class Chat:
    """Asks one endpoint, and remembers which settings its server refuses."""

    def __init__(self, endpoint: Endpoint) -> None:
        #: The model's name. Empty if neither the user nor the server names one.
        self.model = endpoint.model.strip()
        self._endpoint = endpoint
        self._takes_thinking_switch, self._is_reasoning_model = True, False

    def reply(
        self,
        instructions: str,
        prompt: str,
        *,
        schema: Json | None = None,
        most_tokens: int = _MAX_TOKENS,
        seconds: float = 0,
    ) -> str:
        """Return the model's reply to `prompt`, as JSON of that `schema` if one is given. Raises ChatError.

        Text in `prompt` that looks like a credential is masked here. The caller must mask the vault's known ones.
        """
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": BY_SIGHT.text(prompt)}]
        body: Json = {"messages": messages}
        if schema:
            named_schema = {"name": "reply", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named_schema}
        outcome, seconds = queue.SimpleQueue[str | Exception](), seconds or DEADLINE

        def exchange() -> None:
            try:
                with _client(self._endpoint, seconds + 1) as client:
                    outcome.put(self._ask(partial(_request, client, time.monotonic() + seconds + 1), body, most_tokens))
            except (ChatError, httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
                outcome.put(error)

        # httpx2's timeouts restart with each byte, so the deadline is kept by waiting for a thread that may be left.
        threading.Thread(target=exchange, daemon=True).start()
        try:
            result = outcome.get(timeout=seconds)
        except queue.Empty:
            raise ChatError(f"it had not finished after {seconds} seconds") from None
        if isinstance(result, Exception):
            raise ChatError(str(result)) from result
        return result

    def _ask(self, request: Callable[..., tuple[httpx2.Response, Any]], body: Json, most_tokens: int) -> str:
        if not self.model:
            with suppress(LookupError, TypeError):  # A server that has only one model may list none, and need no name.
                names = (str(listed["id"]) for listed in request("GET", "models")[1]["data"])
                self.model = next((name for name in names if "embed" not in name.lower()), "")
        while True:
            response, reply = request("POST", "chat/completions", body | self._settings(most_tokens))
            if response.status_code == 200:
                return _text_of(reply)
            if response.status_code not in (400, 422) or not self._give_way(_error_message(reply)):
                raise ChatError(f"HTTP {response.status_code}: {_error_message(reply) or response.reason_phrase}")

    def _settings(self, most_tokens: int) -> Json:
        if self._is_reasoning_model:
            return {"model": self.model, "max_completion_tokens": most_tokens + _TOKENS_FOR_REASONING}
        switch = _NO_THINKING if self._takes_thinking_switch else {}
        return {"model": self.model, "temperature": 0, "max_tokens": most_tokens, **switch}

    def _give_way(self, refusal: str) -> bool:
        """Drop settings that the server may have refused. Return False if there are none left to drop."""
        if self._is_reasoning_model:
            return False
        self._is_reasoning_model = bool(_REFUSED_BY_REASONING_MODELS.search(refusal))
        had_switch, self._takes_thinking_switch = self._takes_thinking_switch, False
        return self._is_reasoning_model or had_switch


def _client(endpoint: Endpoint, seconds: float) -> httpx2.Client:
    """Return an HTTP client that uses no proxy and follows no redirect, so notes and the key go only to `endpoint`."""
    base = endpoint.url.strip().rstrip("/").removesuffix("/chat/completions")
    if not base.startswith(("http://", "https://")):
        raise ChatError("its address must begin with http:// or https://")
    key = os.environ.get(endpoint.key_variable, "").strip()
    return httpx2.Client(
        base_url=base + ("/v1" if base.count("/") == 2 else ""),
        headers={"Authorization": f"Bearer {key}"} if key else {},
        timeout=seconds,
        follow_redirects=False,
        trust_env=False,
        # A packaged Python would look for certificates where the computer that built it kept them.
        verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
    )


def _request(
    client: httpx2.Client, stop_at: float, method: str, path: str, body: object = None
) -> tuple[httpx2.Response, Any]:
    """Return the response and its JSON, or None in place of that if it has none."""
    data = bytearray()
    with client.stream(method, path, json=body) as response:
        for chunk in response.iter_bytes():
            data += chunk
            if len(data) >= _MAX_REPLY_BYTES or time.monotonic() > stop_at:
                break
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return response, msgspec.json.decode(data)
    return response, None


def _text_of(reply: object) -> str:
    match reply:
        case {"choices": [{"message": {"content": str(content)}}, *_]} if text := _THINKING.sub("", content).strip():
            return text
        case {"choices": [{"message": dict(message)} as choice, *_]} if (
            message.get("content") or choice.get("finish_reason") == "length"
        ):
            raise ChatError("it spent all its tokens on thinking; choose a model that thinks less")
        case {"choices": list()}:
            raise ChatError("its reply is empty")
    raise ChatError(_error_message(reply) or "its reply is no chat completion")


def _error_message(reply: object) -> str:
    match reply:
        case {"error": {"message": str(message)}} | {"error": str(message)} | {"message": str(message)}:
            return shorten(" ".join(message.split()), _MAX_ERROR_LENGTH)
    return ""
