"""The HTTP face of the simulator: check the request, choose a reply, send it."""

import json
import logging
import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import httpx2
from pydantic_core import from_json

from docubot.editions import _
from docubot.simulator.cache import Entries, bill, read_prefixes
from docubot.simulator.citations import citable, cite
from docubot.simulator.conversation import check_conversation
from docubot.simulator.editing import edited
from docubot.simulator.errors import Broken, Json, Lacking, Rejection
from docubot.simulator.media import MEDIA
from docubot.simulator.models import MODELS, Model
from docubot.simulator.parameters import check_parameters
from docubot.simulator.reply import build_message, make_id
from docubot.simulator.schemas import check_schemas
from docubot.simulator.script import Draft, Script
from docubot.simulator.server_tools import check_server_calls
from docubot.simulator.shape import CREATE, PROMPT, read_request
from docubot.simulator.stream import event_stream
from docubot.simulator.thinking import check_thinking, digest, essence, sign
from docubot.simulator.tokens import cut_short, input_tokens
from docubot.simulator.tool_search import expanded, with_search
from docubot.simulator.variants import improvise, read_variants

MAX_BYTES = 32_000_000
COUNT_TOKENS = "/v1/messages/count_tokens"
NOT_PLAIN = [b"defer_loading", b"tool_search_tool", b"context_management", b'"image"']
NOT_PLAIN += [b'"document"', b"server_tool_use", b"web_search", b"web_fetch", b"code_execution"]
CANNOT_SEE = _("Soc el simulador del curs, i no sé llegir imatges ni documents.")

log = logging.getLogger("docubot.simulator")


class Simulator:
    """A handler for `httpx2.MockTransport`; see docs/simulator.md.

    It plays `script`, and then the policy decides. `variant` is a comma list of ways to differ
    from the policy. A model named in `aliases` is treated as the one that it maps to.
    """

    def __init__(
        self,
        script: Iterable[Any] | None = None,
        variant: str = "",
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self._script = Script(() if script is None else script)
        self._variants = read_variants(variant)
        self._aliases = dict(aliases or {})
        self._lock = threading.Lock()
        self._seeds: Counter[bytes] = Counter()
        self._cache: Entries = {}
        self._paused_turns: set[bytes] = set()
        self._calls_after_thinking: set[str] = set()

    def __call__(self, http: httpx2.Request) -> httpx2.Response:
        try:
            return self._answer(http)
        except Rejection as rejection:
            return _error_response(rejection)
        except httpx2.TimeoutException:
            raise
        except Exception as bug:  # the SDK would call it a connection error, and retry
            log.debug("The simulator failed", exc_info=True)
            broken = Broken(
                _("Error intern del simulador, no de la teva petició: {bug!r}").format(bug=bug)
            )
            broken.headers["x-simulator-bug"] = "true"
            return _error_response(broken)

    def _answer(self, http: httpx2.Request) -> httpx2.Response:
        path = http.url.path
        if http.method != "POST" or path not in ("/v1/messages", COUNT_TOKENS):
            raise Lacking(f"{http.method} {path}")
        body = _read_json(raw := http.read())
        counting = path == COUNT_TOKENS
        request = read_request(body, PROMPT if counting else CREATE)
        name = self._aliases.get(request["model"]) or request["model"]
        if not (model := MODELS.get(name)):
            raise Rejection(f"model: {name}", 404)
        betas = http.headers.get("anthropic-beta", "")
        self._check(request, model, betas)
        # Looking at the bytes spares most requests a walk through every block.
        is_plain = not any(word in raw for word in NOT_PLAIN)
        prompt = request if is_plain else expanded(request, [])
        waiting = [] if is_plain else check_server_calls(request)
        seen, extras = request, {}  # the request that the model sees, and what the reply adds
        if request.get("context_management"):
            whole = input_tokens(prompt)
            seen, applied = edited(request, betas)
            prompt = expanded(seen, [])
            counted = {"original_input_tokens": whole}
            extras["context_management"] = counted if counting else {"applied_edits": applied}
        prefixes = read_prefixes(prompt, model) if b"cache_control" in raw else []
        citations = citable(request) if b"search_result" in raw else {}
        tokens = input_tokens(prompt)
        if counting:
            return _json_response(200, {"input_tokens": tokens, **extras}, self._seed(body))

        draft = self._script.next_turn(body)
        if isinstance(draft, Exception):
            raise draft
        if not draft and is_plain:
            draft = cut_short(improvise(body, request, model, self._variants), request)
        elif not draft:
            content = self._improvise_plainly(seen, model)
            draft = cut_short(content, request)
            tokens = input_tokens(expanded(seen, content))
        draft.content[:] = [piece for block in draft.content for piece in cite(block, citations)]
        usage = bill(self._cache, prefixes, tokens, model)
        messages = request["messages"]
        seed = self._seed([essence(messages[0]["content"]), len(messages), draft.content])
        message = build_message(draft, request, model, seed, usage, waiting) | extras
        return self._send(message, draft, request, seed)

    def _improvise_plainly(self, request: Json, model: Model) -> list[Json]:
        """The policy reads only text and ordinary tools."""
        if any(block["type"] in MEDIA for block in request["messages"][-1]["content"]):
            return [{"type": "text", "text": CANNOT_SEE}]
        return with_search(request, lambda plain: improvise(plain, plain, model, self._variants))

    def _check(self, request: Json, model: Model, betas: str) -> None:
        check_schemas(request, model)
        check_parameters(request, model)
        messages = request["messages"]
        paused = any(digest(essence(m["content"])) in self._paused_turns for m in messages[-1:])
        check_conversation(messages, model, may_continue=paused)
        check_thinking(request, model, betas, self._calls_after_thinking)

    def _seed(self, situation: Any) -> str:
        """New each time, yet untouched by unrelated requests, whatever their order."""
        key = digest(situation)
        with self._lock:
            self._seeds[key] += 1
            return f"{key.hex()}.{self._seeds[key]}"

    def _send(self, message: Json, draft: Draft, request: Json, seed: str) -> httpx2.Response:
        sign(message, request)
        content = message["content"]
        if message["stop_reason"] == "pause_turn":
            self._paused_turns.add(digest(essence(content)))
        if any(block["type"] == "thinking" for block in content):
            self._calls_after_thinking.update(block["id"] for block in content if "id" in block)
        if not request.get("stream"):
            return _json_response(200, message, seed)
        headers = {"content-type": "text/event-stream", "request-id": make_id("req", seed)}
        events = event_stream(message, draft.cut_input, request["tools"])
        return httpx2.Response(200, headers=headers, content=events)


def _read_json(content: bytes) -> Any:
    if len(content) > MAX_BYTES:
        raise Rejection("Request exceeds the maximum allowed number of bytes.", 413)
    try:
        return from_json(content, allow_inf_nan=False)
    except ValueError as error:
        raise Rejection(f"The request body is not valid JSON: {error}") from None


def _error_response(rejection: Rejection) -> httpx2.Response:
    error = {"type": rejection.kind, "message": str(rejection)}
    seed = json.dumps(error)
    body = {"type": "error", "error": error, "request_id": make_id("req", seed)}
    return _json_response(rejection.status, body, seed, **rejection.headers)


def _json_response(status: int, body: Json, seed: str, **headers: str) -> httpx2.Response:
    headers |= {"content-type": "application/json", "request-id": make_id("req", seed)}
    return httpx2.Response(status, headers=headers, content=json.dumps(body).encode())
