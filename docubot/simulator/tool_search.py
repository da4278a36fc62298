"""Deferred tools, which the model sees only once a search has found them."""

import re
from collections import defaultdict
from collections.abc import Callable

from docubot.simulator.conversation import blocks_of
from docubot.simulator.errors import Json, Rejection
from docubot.simulator.media import without_media
from docubot.simulator.reply import make_id
from docubot.simulator.server_tools import USE, is_result

RESULT = "tool_search_tool_result"
MAX_FOUND, MAX_QUERY = 5, 500  # tools, and characters


def expanded(request: Json, reply: list[Json]) -> Json:
    """The prompt as the model reads it: a deferred tool stands where a search found it."""
    tools = {tool["name"]: tool for tool in request["tools"]}

    def expand(result: Json) -> Json:
        references = result["content"].get("tool_references") or ()
        names = [ref.get("tool_name") if isinstance(ref, dict) else ref for ref in references]
        if missing := [name for name in names if name not in tools]:
            raise Rejection(f"Tool reference '{missing[0]}' not found in available tools")
        return result | {"content": [tools[name] for name in names]}

    found = [{"role": "assistant", "content": [b]} for b in reply if b["type"] == RESULT]
    messages = [
        m | {"content": [expand(b) if b["type"] == RESULT else b for b in m["content"]]}
        for m in request["messages"] + found
    ]
    forced = request["tool_choice"].get("name")
    upfront = [t for name, t in tools.items() if name == forced or not t.get("defer_loading")]
    return request | {"tools": upfront, "messages": messages}


def with_search(request: Json, decide: Callable[[Json], list[Json]]) -> list[Json]:
    """A reply. It starts with a search if a new question gets no call from the loaded tools."""
    content = decide(_plain(expanded(request, [])))
    last = [message for message in request["messages"] if message["role"] != "system"][-1]
    may_search = any(tool["type"].startswith("tool_search") for tool in request["tools"])
    asks = last["role"] == "user" and last["content"][-1]["type"] == "text"
    calls = any(block["type"] == "tool_use" for block in content)
    if calls or not (may_search and asks and request["tool_choice"]["type"] != "none"):
        return content
    search = _search(last["content"][-1]["text"][:MAX_QUERY], request)
    return search + decide(_plain(expanded(request, search)))


def _plain(prompt: Json) -> Json:
    """An ordinary request: the tools that are loaded, and nothing that the policy cannot read."""
    found = [tool for result in blocks_of(prompt["messages"], RESULT) for tool in result["content"]]
    tools = {tool["name"]: tool for tool in prompt["tools"] + found if tool["type"] == "custom"}
    messages = []
    for message in prompt["messages"]:
        own = [b for b in message["content"] if b["type"] != USE and not is_result(b)]
        if content := list(filter(None, map(without_media, own))):
            messages.append(message | {"content": content})
    return prompt | {"tools": [*tools.values()], "messages": messages}


def _search(query: str, request: Json) -> list[Json]:
    """Ranks the deferred tools by the starts of words that they share, the rarer the better."""
    texts = {
        tool["name"]: f"{tool['name']} {tool.get('description')} {tool.get('input_schema')}".lower()
        for tool in request["tools"]
        if tool.get("defer_loading")
    }
    scores: dict[str, float] = defaultdict(float)
    for stem in sorted({word[:5] for word in re.findall(r"\w{4,}", query.lower())}):
        for name in (names := [name for name, text in texts.items() if stem in text]):
            scores[name] += 1 / len(names)
    best = sorted(scores, key=lambda name: -scores[name])[:MAX_FOUND]
    references = [{"type": "tool_reference", "tool_name": name} for name in best]
    outcome = {"type": "tool_search_tool_search_result", "tool_references": references}
    call = make_id("srvtoolu", f"{len(request['messages'])}.{query}")
    use = {"type": USE, "id": call, "name": "tool_search_tool_bm25", "input": {"query": query}}
    return [use, {"type": RESULT, "tool_use_id": call, "content": outcome}]
