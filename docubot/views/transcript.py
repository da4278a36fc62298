"""A conversation at a glance: roles, blocks, which result answers which call, and errors."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from typing import Any

from docubot.editions import _
from docubot.views.listings import to_json, to_plain
from docubot.views.markup import AMBER, GREEN, GREY, RED, card, chip, show

ROLE_ACCENTS = {"user": "#2f7fd1", "assistant": "#d97742"}
CALL_TINTS = [GREEN, "150,100,220", AMBER, "30,160,200"]
BASE64_SHOWN = 16  # characters


@dataclass
class Line:
    """One content block, ready to print."""

    kind: str
    body: str
    call_number: int = 0
    call_id: str = ""
    alert: str = ""

    @property
    def call(self) -> str:
        if not self.call_id:
            return ""
        short_id = f"…{self.call_id[-6:]}" if len(self.call_id) > 16 else self.call_id
        label = _("crida {call_number} · {short_id}")
        return label.format(call_number=self.call_number or "?", short_id=short_id)


def mostrar_conversa(messages: Iterable[Any]) -> None:
    """Mostra una llista de missatges: qui parla, amb quins blocs i quin resultat té cada crida."""
    messages = list(messages)
    show(transcript_html(messages), transcript_text(messages))


def transcript_html(messages: Iterable[Any]) -> str:
    cards = []
    for number, (role, lines) in enumerate(_read(messages), 1):
        html = f"<b>{number}. {escape(role)}</b>{''.join(map(_line_html, lines))}"
        cards.append(card(html, ROLE_ACCENTS.get(role, "#888888")))
    return "".join(cards)


def transcript_text(messages: Iterable[Any]) -> str:
    rows = []
    for number, (role, lines) in enumerate(_read(messages), 1):
        rows.append(f"{number}. {role}")
        for line in lines:
            labels = " · ".join(filter(None, [line.kind, line.call, line.alert]))
            rows.append(f"   [{labels}] {line.body}")
    return "\n".join(rows)


def _read(messages: Iterable[Any]) -> list[tuple[str, list[Line]]]:
    turns = [(str(message.get("role")), blocks_of(message)) for message in map(to_plain, messages)]
    calls: dict[str, Line] = {}
    transcript = []
    for position, (role, blocks) in enumerate(turns, 1):
        lines = [_line(block) for block in blocks] or [Line(_("buit"), _("(cap bloc)"))]
        for line in lines:
            if line.kind == "tool_use":
                calls[line.call_id] = line
                line.call_number = len(calls)
                # In the last turn, a call is still waiting for its result.
                line.alert = _("✗ sense resultat") if position < len(turns) else ""
            elif line.kind == "tool_result" and (call := calls.get(line.call_id)):
                line.call_number, call.alert = call.call_number, ""
            elif line.kind == "tool_result":
                line.alert = _("✗ cap crida no té aquest id")
        transcript.append((role, lines))
    return transcript


def blocks_of(message: dict[str, Any]) -> list[dict[str, Any]]:
    content = message.get("content") or []
    blocks = map(to_plain, content if isinstance(content, list | tuple) else [content])
    return [b if isinstance(b, dict) else {"type": "text", "text": b} for b in blocks]


def _line(block: dict[str, Any]) -> Line:
    match kind := str(block.get("type")):
        case "text":
            return Line(kind, str(block.get("text")))
        case "thinking":
            return Line(kind, block.get("thinking") or _("(sense text: només una signatura)"))
        case "tool_use":
            body = f"{block.get('name')}({to_json(block.get('input'))})"
            return Line(kind, body, call_id=str(block.get("id")))
        case "tool_result":
            content = block.get("content", "")
            body = content if isinstance(content, str) else to_json(_without_base64(content))
            alert = "✗ is_error" if block.get("is_error") else ""
            return Line(kind, body, call_id=str(block.get("tool_use_id")), alert=alert)
    return Line(kind, to_json(_without_base64(block)))


def _without_base64(value: Any) -> Any:
    """A file would fill the screen, so only its beginning is shown."""
    if isinstance(value, list):
        return [_without_base64(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.get("type") == "base64":
        return value | {"data": f"{str(value.get('data'))[:BASE64_SHOWN]}…"}
    return {key: _without_base64(item) for key, item in value.items()}


def _line_html(line: Line) -> str:
    call_tint = CALL_TINTS[(line.call_number - 1) % len(CALL_TINTS)]
    chips = [(line.kind, GREY), (line.call, call_tint), (line.alert, RED)]
    labels = " ".join(chip(label, tint) for label, tint in chips if label)
    # Compact JSON has no spaces to wrap at.
    text = escape(line.body).replace(",&quot;", ",<wbr>&quot;")
    if line.call_id:
        body = '<div style="white-space:pre-wrap;font-family:monospace;margin-top:2px">{}</div>'
    else:
        body = '<span style="white-space:pre-wrap">{}</span>'
    return f'<div style="margin:4px 0">{labels} {body.format(text)}</div>'
