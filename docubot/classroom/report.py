"""The result of marking an exercise, as data, as plain text and as HTML. Loads no SDK."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any, Literal, TypedDict

from docubot.classroom.catalog import find
from docubot.editions import _

Status = Literal["passed", "failed", "pending"]

MAX_TEXT = 5000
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


def make_result(
    exercise_id: str, student: object, rows: Iterable[Any], answers: Mapping[str, Any]
) -> Result:
    """From what a notebook's process says, which is not trusted to be text or to add up."""
    exercise = find(exercise_id)
    checks: list[CheckResult] = [
        {
            "id": clean(row["id"]),
            "title": clean(row["title"]),
            "points": int(row["maximum"]) if row["status"] == "passed" else 0,
            "maximum": int(row["maximum"]),
            "status": row["status"] if row["status"] in SIGNS else "failed",
            "message": clean(row["message"]),
        }
        for row in rows
    ]
    return {
        "exercise": exercise.id,
        "student": clean(student),
        "points": max(0, min(sum(check["points"] for check in checks), exercise.maximum)),
        "maximum": exercise.maximum,
        "checks": checks,
        "free_text": {name: clean(answers.get(name)) for name in exercise.free_text},
    }


def clean(value: Any) -> str:
    """What a student wrote, as text that any file can hold. Anything else reads as nothing."""
    text = str.strip(value) if issubclass(type(value), str) else ""
    cut = text if len(text) <= MAX_TEXT else f"{text[: MAX_TEXT - 1]}…"
    return cut.encode(errors="replace").decode()


def as_text(result: Result) -> str:
    lines = [_heading(result)]
    for check in result["checks"]:
        lines.append(f"{SIGNS[check['status']]} {check['title']} ({_points(check)})")
        lines += [f"    {line}" for line in check["message"].splitlines()]
    return "\n".join(lines + _notes(result))


def as_html(result: Result) -> str:
    """Styles are inline and translucent: they survive untrusted notebooks and either theme."""
    notes = "".join(f'<div style="margin-top:6px">{_inline(n)}</div>' for n in _notes(result))
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        'style="max-width:52em;line-height:1.5;word-wrap:break-word">'
        f'<div style="font-size:1.15em;margin:4px 0"><b>{escape(_heading(result))}</b></div>'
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
    return _("pendent, {points}").format(points=points) if check["status"] == "pending" else points


def untouched(result: Result) -> bool:
    return all(check["status"] == "pending" for check in result["checks"])


def _heading(result: Result) -> str:
    score = _("{points} de {maximum} punts").format(
        points=result["points"], maximum=result["maximum"]
    )
    state = _("pendent ({score})").format(score=score) if untouched(result) else score
    return f"{find(result['exercise']).heading}: {state}"


def _notes(result: Result) -> list[str]:
    notes = []
    if result["points"] == result["maximum"]:
        notes.append(_("Molt bé: has superat totes les comprovacions."))
    elif not untouched(result):
        notes.append(_("Si t'encalles, desplega les pistes del final del quadern."))
    if not result["student"]:
        notes.append(_("Abans de lliurar el quadern, escriu el teu nom a `ALUMNE`."))
    return notes
