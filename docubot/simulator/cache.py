"""Prompt caching: which start of a request was seen before, and what is stored for the next."""

import hashlib
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from pydantic_core import to_json

from docubot.simulator.citations import has_citations
from docubot.simulator.errors import Json, Rejection
from docubot.simulator.models import Model
from docubot.simulator.thinking import essence
from docubot.simulator.tokens import MESSAGE_TOKENS, TOOL_PROMPT_TOKENS, block_tokens, unmarked

MAX_MARKS = 4
LOOKBACK = 20  # positions that a mark searches for an earlier entry, its own included
SECONDS = {"5m": 300, "1h": 3600}
Entries = dict[bytes, tuple[float, str]]  # when a prefix was last used, and its ttl


class Prefix(NamedTuple):
    """The prompt up to the end of a block. It has a `ttl` if that block is marked."""

    key: bytes
    tokens: int
    ttl: str | None
    position: int  # a run of calls, or of results, takes up a single one


def bill(entries: Entries, prefixes: list[Prefix], total: int, model: Model) -> Json:
    """Reads and writes the cache for a prompt of `total` tokens, and gives its usage."""
    now, read, written = time.monotonic(), 0, dict.fromkeys(SECONDS, 0)
    marks = {at: p.ttl for at, p in enumerate(prefixes) if p.ttl and p.tokens >= model.cache}
    reach = {at for mark in marks for at in _within_reach(prefixes, mark)}
    for key, tokens, *_ in (prefixes[at] for at in sorted(reach)):
        if (entry := entries.get(key)) and now - entry[0] < SECONDS[entry[1]]:
            read, entries[key] = tokens, (now, entry[1])
    for at, ttl in marks.items():
        written[ttl] += max(prefixes[at].tokens - read - sum(written.values()), 0)
        entries[prefixes[at].key] = (now, ttl)
    return {
        "input_tokens": total - read - sum(written.values()),
        "cache_creation_input_tokens": sum(written.values()),
        "cache_read_input_tokens": read,
        "cache_creation": {f"ephemeral_{ttl}_input_tokens": n for ttl, n in written.items()},
    }


def _within_reach(prefixes: list[Prefix], mark: int) -> list[int]:
    farthest = prefixes[mark].position - LOOKBACK
    return [at for at in range(mark + 1) if prefixes[at].position > farthest]


def read_prefixes(request: Json, model: Model) -> list[Prefix]:
    """One for each block of the prompt, once its marks have been checked."""
    prefixes, so_far, total = [], hashlib.sha256(model.id.encode()), 0
    position, previous = 0, None
    for said, block, frame in _prompt(request, model):
        if block["type"] != previous or previous not in ("tool_use", "tool_result"):
            position += 1
        previous = block["type"]
        so_far.update(to_json(said))
        total += frame + block_tokens(block)
        marked = [block, *block["content"]] if isinstance(block.get("content"), list) else [block]
        ttl = next(filter(None, map(_ttl, marked)), None)
        prefixes.append(Prefix(so_far.digest(), total, ttl, position))
    if prefixes and (automatic := _ttl(request)):
        if prefixes[-1].ttl not in (None, automatic):
            raise Rejection("cache_control: the last block is already marked with another ttl")
        prefixes[-1] = prefixes[-1]._replace(ttl=automatic)
    ttls = [prefix.ttl for prefix in prefixes if prefix.ttl]
    if len(ttls) > MAX_MARKS:
        raise Rejection(f"A maximum of {MAX_MARKS} blocks with cache_control may be provided.")
    if ("5m", "1h") in pairwise(ttls):
        raise Rejection("a ttl='1h' cache_control block must not come after a ttl='5m' block.")
    return prefixes


def _ttl(block: Json) -> str | None:
    return mark.get("ttl", "5m") if (mark := block.get("cache_control")) else None


def _prompt(request: Json, model: Model) -> Iterator[tuple[Any, Json, int]]:
    """Each block in the model's reading order: what must not change, itself, and extra tokens."""
    for at, tool in enumerate(request["tools"]):
        yield unmarked(tool), tool, 0 if at else TOOL_PROMPT_TOKENS
    config = request["output_config"]
    settings = [request.get("speed") == "fast", config.get("format"), has_citations(request)]
    for block in request["system"]:
        yield [settings, block["text"]], block, 0
    choice = {"disable_parallel_tool_use": False} | request["tool_choice"]
    settings += [choice, request["thinking"], config.get("effort") or model.effort]
    for message in request["messages"]:
        for at, block in enumerate(message["content"]):
            said = essence([block]) or block["signature"]
            yield [settings, message["role"], said], block, 0 if at else MESSAGE_TOKENS
