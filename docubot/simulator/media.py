"""Images and documents. They are checked and counted, but never read."""

import binascii
from base64 import b64decode
from collections.abc import Iterator

from docubot.simulator.errors import Json, Rejection

MEDIA = ("image", "document")
MAX_IMAGE = 5 * 1024 * 1024  # bytes of base64
FIRST_BYTES = {
    "image/png": b"\x89PNG",
    "image/jpeg": b"\xff\xd8\xff",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
    "application/pdf": b"%PDF",
}


def parts_of(messages: list[Json]) -> Iterator[Json]:
    """Every block, with what a tool result holds in place of the result."""
    for message in messages:
        for block in message["content"]:
            yield from (block.get("content") or ()) if block["type"] == "tool_result" else [block]


def check_media(path: str, block: Json) -> None:
    source = block["source"]
    if source["type"] != "base64":
        return
    path, size = f"{path}.{block['type']}.source.base64", len(source["data"])
    if block["type"] == "image" and size > MAX_IMAGE:
        raise Rejection(f"{path}: image exceeds 5 MB maximum: {size} bytes > {MAX_IMAGE} bytes")
    try:
        data = b64decode(source["data"], validate=True)
    except (binascii.Error, ValueError):
        raise Rejection(f"{path}: invalid base64 data") from None
    if not data.startswith(FIRST_BYTES[source["media_type"]]):
        raise Rejection(f"{path}: data does not match the media type {source['media_type']}")


def without_media(block: Json) -> Json | None:
    if block["type"] == "tool_result" and block.get("content"):
        return block | {"content": [p for p in block["content"] if p["type"] not in MEDIA]}
    return None if block["type"] in MEDIA else block
