"""Citations: a sentence of a `search_result` that a reply repeats word for word points to it."""

import re

from docubot.simulator.errors import Json, Rejection
from docubot.simulator.media import parts_of


def has_citations(request: Json) -> bool:
    sources = (p for p in parts_of(request["messages"]) if p["type"] != "text")
    return any((source.get("citations") or {}).get("enabled") for source in sources)


def citable(request: Json) -> dict[str, Json]:
    """The citation for each sentence that may be cited. A repeated one goes to its last source."""
    passages = [part for part in parts_of(request["messages"]) if part["type"] == "search_result"]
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
