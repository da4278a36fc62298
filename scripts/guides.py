"""Write the instructor's guide in each other language, from the Catalan one and its catalogue."""

from pathlib import Path

from docubot.editions import languages
from docubot.editions.files import translated

ROOT = Path(__file__).parents[1]
SOURCE = Path("docs/guia-docent.md")
NOTE = b"<!-- Made by scripts/guides.py from guia-docent.md. A model translated it. -->\n\n"


def guides():
    catalan = (ROOT / SOURCE).read_bytes()
    for code in languages()[1:]:
        yield ROOT / f"docs/guide.{code}.md", NOTE + translated(SOURCE, catalan, code)


if __name__ == "__main__":
    for path, content in guides():
        path.write_bytes(content)
