"""The result of marking an exercise, as data, as plain text and as HTML. Loads no SDK."""

import re
from html import escape
from typing import Literal, TypedDict

from docubot.classroom.catalog import find

Status = Literal["passed", "failed", "pending"]

SIGNS = {"passed": "✓", "failed": "✗", "pending": "○"}
TINTS = {"passed": "46,160,110", "failed": "230,60,60", "pending": "128,128,128"}
CODE = "font-family:monospace;background-color:rgba(128,128,128,0.16);padding:0 3px"


class CheckResult(TypedDict):
    id: str
    title: str
    points: int
    maximum: int
    status: Status
    message: str  # plain text, with code between backticks


class Result(TypedDict):
    exercise: str
    student: str
    points: int
    maximum: int
    checks: list[CheckResult]
    free_text: dict[str, str]


def as_text(result: Result) -> str:
    lines = [f"{find(result['exercise']).heading}: {_score(result)}"]
    for check in result["checks"]:
        lines.append(f"{SIGNS[check['status']]} {check['title']} ({_points(check)})")
        lines += [f"    {line}" for line in check["message"].splitlines()]
    return "\n".join(lines + _notes(result))


def as_html(result: Result) -> str:
    """Styles are inline and translucent: they survive untrusted notebooks and either theme."""
    heading = f"{find(result['exercise']).heading}: {_score(result)}"
    notes = "".join(f'<div style="margin-top:6px">{_inline(n)}</div>' for n in _notes(result))
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        'style="max-width:52em;line-height:1.5;word-wrap:break-word">'
        f'<div style="font-size:1.15em;margin:4px 0"><b>{escape(heading)}</b></div>'
        f"{''.join(map(_row, result['checks']))}{notes}</div>"
    )


def _row(check: CheckResult) -> str:
    tint = TINTS[check["status"]]
    message = f'<div style="white-space:pre-wrap;margin-left:1.5em">{_inline(check["message"])}'
    return (
        f'<div style="border-left:4px solid rgb({tint});background-color:rgba({tint},0.09);'
        'border-radius:4px;padding:4px 12px;margin:4px 0">'
        f'<span style="float:right;margin-left:1em">{escape(_points(check))}</span>'
        f'<b><span style="display:inline-block;width:1.5em">{SIGNS[check["status"]]}</span>'
        f"{_inline(check['title'])}</b>{message}</div></div>"
    )


def _inline(text: str) -> str:
    return re.sub("`([^`\n]+)`", rf'<span style="{CODE}">\1</span>', escape(text))


def _points(check: CheckResult) -> str:
    points = f"{check['points']}/{check['maximum']}"
    return f"pendent, {points}" if check["status"] == "pending" else points


def _untouched(result: Result) -> bool:
    return all(check["status"] == "pending" for check in result["checks"])


def _score(result: Result) -> str:
    score = f"{result['points']} de {result['maximum']} punts"
    return f"pendent ({score})" if _untouched(result) else score


def _notes(result: Result) -> list[str]:
    notes = []
    if result["points"] == result["maximum"]:
        notes.append("Molt bé: has superat totes les comprovacions.")
    elif not _untouched(result):
        notes.append("Si t'encalles, desplega les pistes del final del quadern.")
    if not result["student"]:
        notes.append("Abans de lliurar el quadern, escriu el teu nom a `ALUMNE`.")
    return notes
