"""Citations: a sentence of a `search_result` that a reply repeats word for word points to it."""

import re

from docubot.simulator.conversation import blocks_of
from docubot.simulator.errors import Json, Rejection


def citable(request: Json) -> dict[str, Json]:
    """The citation for each sentence that may be cited. A repeated one goes to its last source."""
    results = [b.get("content") or () for b in blocks_of(request["messages"], "tool_result")]
    passages = [part for parts in results for part in parts if part["type"] == "search_result"]
    enabled = {passage.get("citations", {}).get("enabled", False) for passage in passages}
    if len(enabled) > 1:
        raise Rejection("Citations must be either enabled or disabled on all search results.")
    if any(enabled) and request["output_config"].get("format"):
        raise Rejection("Citations cannot be enabled when output format is set.")
    return {
        sentence: {
            "type": "search_result_location",
            "cited_text": block["text"],
            "source": passage["source"],
            "title": passage["title"],
            "search_result_index": index,
            "start_block_index": at,
            "end_block_index": at + 1,
        }
        for index, passage in enumerate(passages if any(enabled) else ())
        for at, block in enumerate(passage["content"])
        for sentence in re.split(r"(?<=[.!?])\s+", block["text"].strip())
    }


def cite(block: Json, citations: dict[str, Json]) -> list[Json]:
    """A block, split so that each quoted sentence is a block of its own."""
    if not (quoted := [re.escape(s) for s in citations if s and s in block.get("text", "")]):
        return [block]
    any_quote = "|".join(sorted(quoted, key=len, reverse=True))
    # A quote takes the spaces around it: a blank block would be refused when it is sent back.
    pieces = re.split(rf"(\s*(?<!\w)(?:{any_quote})(?!\w)\s*)", block["text"])
    cited = {piece: {"citations": [citations[piece.strip()]]} for piece in pieces[1::2]}
    return [{"type": "text", "text": piece} | cited.get(piece, {}) for piece in pieces if piece]
