"""The pieces of HTML that lessons show, and the one way out to the notebook.

Styles are inline and translucent: they survive untrusted notebooks and either theme.
Whatever is called `text` is escaped here.
"""

import re
from collections.abc import Iterable
from html import escape
from typing import Literal

from docubot.editions import _

GREEN, RED, AMBER, GREY = "46,160,110", "230,60,60", "210,160,20", "128,128,128"
CHIP = "border-radius:4px;padding:1px 6px;font-family:monospace;font-size:0.9em"
CELL = "text-align:left;padding:4px 10px;border-bottom:1px solid rgba(128,128,128,0.3)"


def show(rich: str, text: str, kind: Literal["html", "markdown"] = "html") -> None:
    from IPython.display import display  # slow to import, and commands never get here

    display({f"text/{kind}": rich, "text/plain": text}, raw=True)  # type: ignore[no-untyped-call]


def card(html: str, accent: str = "#888888") -> str:
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {accent};'
        "background-color:rgba(128,128,128,0.09);border-radius:4px;padding:6px 12px;margin:6px 0;"
        f'max-width:52em;line-height:1.5;word-wrap:break-word">{html}</div>'
    )


def block(html: str) -> str:
    """Widgets set a line height meant for one-line labels, and grow to fit their longest word."""
    return (
        '<div class="tex2jax_ignore mathjax_ignore" '
        f'style="line-height:1.5;word-wrap:break-word;contain:inline-size">{html}</div>'
    )


def prose(text: str) -> str:
    return f'<div style="white-space:pre-wrap;margin:4px 0">{escape(text)}</div>'


def speech(text: str) -> str:
    """A model's answer, in which backticks mark code."""
    return re.sub(r"(?<!`)`([^`\n]+)`(?!`)", r"<code>\1</code>", prose(text))


def number(value: float, decimals: int = 0) -> str:
    """With the language's own marks for thousands and decimals."""
    return f"{value:,.{decimals}f}".translate(str.maketrans(",.", _(".,")))


def note(text: str) -> str:
    return f'<div style="font-size:0.9em;opacity:0.85;margin:4px 0"><i>{escape(text)}</i></div>'


def chip(text: str, tint: str) -> str:
    style = f"{CHIP};display:inline-block;margin:1px 0;background-color:rgba({tint},0.25)"
    return f'<span style="{style}">{escape(text)}</span>'


def listing(text: str) -> str:
    return (
        '<div style="white-space:pre-wrap;font-family:monospace;font-size:0.9em;line-height:1.35;'
        "max-height:26em;overflow:auto;padding:6px 10px;margin:6px 0;border-radius:4px;"
        f'background-color:rgba(128,128,128,0.09)">{escape(text)}</div>'
    )


def folded(summary_text: str, html: str) -> str:
    summary = f'<summary style="cursor:pointer">{escape(summary_text)}</summary>'
    return f"<details>{summary}{html}</details>"


def table(header_texts: Iterable[str], html_rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f'<th style="{CELL}">{escape(text)}</th>' for text in header_texts)
    rows = ["".join(f'<td style="{CELL}">{cell}</td>' for cell in row) for row in html_rows]
    return (
        '<div style="overflow-x:auto;overflow-wrap:normal">'
        '<table style="border-collapse:collapse;margin:6px 0;font-size:1em">'
        f"<thead><tr>{head}</tr></thead><tbody><tr>{'</tr><tr>'.join(rows)}</tr></tbody></table></div>"
    )
