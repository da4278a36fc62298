"""La wiki de Nubelia: una pàgina Markdown per tema."""

from pathlib import Path

WIKI = Path(__file__).with_name("wiki")


def llegir_wiki(pagina: str) -> str:
    """El text d'una pàgina: `llegir_wiki("plans")`."""
    return (WIKI / f"{pagina}.md").read_text("utf-8-sig").strip()
