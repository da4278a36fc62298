"""One way out to the notebook: a rich form, with plain text for terminals and diffs."""

from typing import Literal


def show(rich: str, text: str, kind: Literal["html", "markdown"] = "html") -> None:
    from IPython.display import display  # slow to import, and commands never get here

    display({f"text/{kind}": rich, "text/plain": text}, raw=True)  # type: ignore[no-untyped-call]


def card(html: str, accent: str) -> str:
    """Styles are inline and translucent: they survive untrusted notebooks and either theme."""
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left:4px solid {accent};'
        "background-color:rgba(128,128,128,0.09);border-radius:4px;padding:6px 12px;margin:6px 0;"
        f'max-width:52em;line-height:1.5;word-wrap:break-word">{html}</div>'
    )
