"""Splits each kind of file into the texts that a translator sees, and puts theirs in."""

import json
import re
from html import escape, unescape
from pathlib import Path, PurePosixPath
from typing import Any

from docubot.editions import PACKAGE, SOURCE, _, language
from docubot.editions.catalogues import CATALOGUES, Catalogue, catalogue
from docubot.editions.python import Say, rewrite

PARAGRAPH = re.compile(r"^```.*?^```|\S.*?(?=\n[ \t]*\n|\n```|\s*\Z)", re.MULTILINE | re.DOTALL)
LINE = re.compile(r"<style>.*?</style>|\{#.*?#\}|(\S[^\n]*)", re.DOTALL)
TEXT_NODE = re.compile(r"(?<=>)[^<>]+(?=</(?:text|tspan|title|desc)>|<tspan)")
SQL = re.compile(r"-- (.*)|'((?:[^']|'')*)'")
JSON_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"(?=(:)?)')


def read_data(path: Path) -> str:
    """The text of a UTF-8 file. The package's own data comes in this process's language."""
    text = path.read_text("utf-8-sig")
    if language() == SOURCE or not path.resolve().is_relative_to(PACKAGE):
        return text
    return translate_text(path.suffix, text, lambda piece, kind, note: piece and _(piece), {})


def translated(name: Path, content: bytes, code: str | None = None) -> bytes:
    """A course file, by its path from the course's root, in this process's language or another."""
    if (code := code or language()) == SOURCE:
        return content
    if (picture := picture_for(name, code)).is_file():
        return picture.read_bytes()
    return translate(name.as_posix(), content, texts_for(name, code))


def picture_for(name: Path, code: str) -> Path:
    """A screenshot cannot be translated, so an edition may bring its own: `name.en.png`."""
    return CATALOGUES / code / "course" / f"{name.stem}.{code}{name.suffix}"


def texts_for(name: Path, code: str) -> Catalogue:
    """A solution's own texts are on the instructor's shelf, which students do not get."""
    return catalogue(code, f"course/{part_of(name)}", f"instructor/{part_of(name)}")


def part_of(name: Path) -> str:
    """The name of the catalogues that hold a course file's texts."""
    if name.suffix == ".ipynb":
        return f"{'lesson' if name.parent.name == 'notebooks' else 'exercise'}-{name.name[:2]}"
    return "guide" if name.parent.name == "docs" else name.parent.name


def context_of(name: str, text: str, kind: str) -> str:
    """A lone word is a label in one file and a key in the next: each file decides."""
    return name if kind == "string" and text.isalpha() else ""


def translate(name: str, content: bytes, catalogue: Catalogue) -> bytes:
    def say(text: str, kind: str, note: str = "") -> str:
        return catalogue.get(context_of(name, text, kind), {}).get(text, text)

    return through(name, content, say, catalogue.get(f"names in {name}", {}))


def through(name: str, content: bytes, say: Say, names: dict[str, str]) -> bytes:
    """The file with each text replaced by what `say` makes of it. Other kinds pass unchanged."""
    suffix = PurePosixPath(name).suffix
    try:
        text = content.decode("utf-8-sig").replace("\r\n", "\n")
        if suffix == ".ipynb":
            return _notebook(text, say, names).encode()
    except (ValueError, LookupError, TypeError):  # a picture, or damage that its reader will tell
        return content
    return translate_text(suffix, text, say, names).encode()


def translate_text(suffix: str, text: str, say: Say, names: dict[str, str]) -> str:
    match suffix:
        case ".py":
            text = rewrite(text, say, names)
        case ".md":
            text = _markdown(text, say)
        case ".html":
            text = LINE.sub(lambda m: say(m[1], "markup", "") if m[1] else m[0], text)
        case ".svg":
            text = TEXT_NODE.sub(lambda m: escape(say(unescape(m[0]), "label", ""), False), text)
        case ".sql":
            text = SQL.sub(lambda m: _sql(m, say), text)
        case ".jsonl":  # records, whose keys are a format
            text = JSON_TEXT.sub(lambda m: m[0] if m[1] else _json(m[0], say), text)
    return text


def owns_every_name(notebook: dict[str, Any]) -> bool:
    """Code for the reader to take away has its attributes, tools and tables translated too."""
    return bool(notebook.get("metadata", {}).get("docubot", {}).get("translate_every_name"))


def _notebook(text: str, say: Say, names: dict[str, str]) -> str:
    """Stored outputs are in Catalan, so they go."""
    notebook = json.loads(text)
    if owns_every_name(notebook):
        names = names | {f".{old}": new for old, new in names.items()}
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code":
            source = rewrite(source, say, names)
            cell.update(outputs=[], execution_count=None)
        else:
            source = _markdown(source, say)
        cell["source"] = source.splitlines(keepends=True)
    return f"{json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)}\n"


def _markdown(text: str, say: Say) -> str:
    return PARAGRAPH.sub(lambda paragraph: say(paragraph[0], "paragraph", ""), text)


def _sql(match: re.Match[str], say: Say) -> str:
    if match[1] is not None:
        return "-- " + say(match[1], "comment", "").replace("\n", " ")
    return "'" + say(match[2].replace("''", "'"), "string", "").replace("'", "''") + "'"


def _json(literal: str, say: Say) -> str:
    return json.dumps(say(json.loads(literal), "string", ""), ensure_ascii=False)
