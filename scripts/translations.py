"""Keep the catalogues in step with the Catalan: `translations.py update|check LANGUAGE [PART...]`.

`update` adds new texts, marks changed ones as fuzzy and drops the rest. `check` lists what is
missing, stale or would change the code.
"""

import ast
import builtins
import json
import keyword
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import jinja2
from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from docubot import editions
from docubot.classroom.catalog import CHECKS
from docubot.classroom.material import course_files
from docubot.classroom.starters import make_solution, make_starter
from docubot.editions.files import Catalogue, context_of, through, translate
from docubot.editions.layout import UNTRANSLATED, package_files, read_catalogues

ROOT = Path(__file__).parents[1]
# The catalogue of each part of the package, by how its paths begin. The first match counts.
PARTS = {
    r"nubelia/|prompts|eines|preguntes": "nubelia",
    r"guarda/": "guard",
    r"[^/]+$(?<!cli\.py)": "teaching",
    r"views/|simulator/": "views",
    r"classroom/grading/": "grading",
    r"classroom/checks/ex(\d\d)": r"exercise-\1",
    r"": "classroom",
}
ORDER = "start nubelia guard teaching views classroom grading lesson exercise"
TEACHING = re.compile(r"(?!docubot/(classroom|views|simulator|cli))")  # their comments are read
CATALAN = re.compile(r"[àèòç·]|\b([dl]'|(el|els|les|una?|que|amb) )")
NOT_PROSE = re.compile(
    r"\s*(SELECT|INSERT|UPDATE|DELETE|CREATE|PRAGMA|BEGIN)\b.*|(noqa|type|fmt|ruff):.*|!/.*"
    r"|(?=\S*(_|\w[./:=-]\w|\d|[a-z][A-Z]))[\w./:=*-]+|[-.]+[a-z-]+",
    re.ASCII | re.DOTALL,
)
MARKUP = re.compile(r"\{%.*?%\}|\{\{.*?\}\}|<[^<>]*>")
QUOTED_PROSE = re.compile(r"""lang="ca"|(?<!class=)"[^"<>{}=]*([A-ZÀ-ú]|\w \w)[^"<>{}=]*\"""")
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\w*\}|%(?:\(\w+\))?[sdr]\b")
LINK_OR_TAG = re.compile(r"\]\([^)#]*|</?(?:details|summary|img|div|span|b|a|p|td|code)\b|```")


@cache
def sources() -> list[tuple[str, str, bytes]]:
    """Each file's catalogue, name and content. An exercise comes twice: unsolved and solved."""
    found = []
    for name in package_files():
        if not name.startswith(UNTRANSLATED):
            part = next(m.expand(to) for start, to in PARTS.items() if (m := re.match(start, name)))
            found.append((part, f"docubot/{name}", (editions.PACKAGE / name).read_bytes()))
    found.append(("start", "start.py", (ROOT / "start.py").read_bytes()))
    for path in course_files():
        name = path.as_posix()
        if path.parent.name == "exercises":
            solution = ROOT / "solutions" / path.name
            for content in (make_starter(solution), make_solution(solution)):
                found.append((f"exercise-{path.name[:2]}", name, content))
        else:
            part = f"lesson-{path.name[:2]}" if path.suffix == ".ipynb" else path.parent.name
            found.append((part, name, (ROOT / path).read_bytes()))
    found.append(("guide", "docs/guia-docent.md", (ROOT / "docs/guia-docent.md").read_bytes()))
    own = re.compile(r"exercise-[5-9]")  # an instructor's exercises are in their own language
    rank = {part: n for n, part in enumerate(ORDER.split())}
    return sorted(
        (source for source in found if not own.match(source[0])),
        key=lambda s: (rank.get(s[0].partition("-")[0], len(rank)), s[0], ".ipynb" not in s[1]),
    )


def code_of(name: str, content: bytes) -> list[str]:
    if name.endswith(".ipynb"):
        cells = json.loads(content)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return [content.decode()] if name.endswith(".py") else []


def nodes_of(name: str) -> list[ast.AST]:
    cells = [cell for _, n, content in sources() if n == name for cell in code_of(name, content)]
    return [node for cell in cells for node in ast.walk(ast.parse(cell))]


def strings_in(nodes: list[ast.AST]) -> set[str]:
    return {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}


def keys_in(nodes: list[ast.AST]) -> set[str]:
    """The strings that code looks up, compares or exports."""
    keys: list[ast.AST | None] = []
    for node in nodes:
        match node:
            case ast.Assign([ast.Name("__all__")], ast.List(names)):
                keys += names
            case ast.arg(annotation=key) | ast.FunctionDef(returns=key):
                keys.append(key)
            case ast.Subscript(slice=key) | ast.MatchValue(key):
                keys += [key, *getattr(key, "elts", [])]
            case ast.Call(ast.Attribute(attr="get" | "pop" | "setdefault"), [key, *_]):
                keys.append(key)
            case ast.Dict():
                keys += node.keys
            case ast.Compare():
                sides = [node.left, *node.comparators]
                keys += [key for side in sides for key in getattr(side, "elts", [side])]
    return strings_in([key for key in keys if key])


def local_names(name: str) -> list[str]:
    """What a notebook binds, but for what something outside it may know by that name."""
    nodes = nodes_of(name)
    strings, keywords = strings_in(nodes), {n.arg for n in nodes if isinstance(n, ast.keyword)}
    bound, fixed = [], {"ALUMNE", "self", *dir(builtins)}
    if name.startswith("exercises/"):
        asked = strings_in(nodes_of(f"docubot/classroom/{CHECKS.name}/ex{Path(name).stem}.py"))
    else:
        asked = set()
    for node in nodes:
        match node:
            case ast.Name(id, ast.Store()) | ast.ExceptHandler(name=str(id)):
                bound.append(id)
            case ast.arg(id):
                bound.append(id)
                fixed |= {id} & (keywords | strings)
            case ast.alias():
                fixed.add(node.asname or node.name.partition(".")[0])
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                bound.append(node.name)
                if node.decorator_list or node.name in asked | strings:  # a tool, or asked for
                    fixed |= {node.name, *(a.arg for a in ast.walk(node.args) if hasattr(a, "arg"))}
            case ast.ClassDef():
                bound.append(node.name)
                for member in node.body:
                    targets = getattr(member, "targets", [getattr(member, "target", member)])
                    fixed |= {getattr(t, "id", getattr(t, "name", "")) for t in targets}
    fixed |= {id for id in bound if id.isupper() or "_" in id} & (asked | strings)
    return [id for id in dict.fromkeys(bound) if id not in fixed and len(id) > 1]


def is_prose(name: str, text: str, kind: str) -> bool:
    if re.fullmatch("[0-9a-f]{64}", text):
        return False
    if kind == "markup":
        return bool(re.search(r"[^\W\d]{2}", MARKUP.sub("", text)) or QUOTED_PROSE.search(text))
    if kind in ("comment", "docstring") and not TEACHING.match(name):
        return kind == "docstring" and bool(CATALAN.search(text))
    if name == "start.py":  # it looks up its messages itself
        return "python start.py" in text or kind == "string" and bool(re.search(r"[\w}]\.+$", text))
    if text == ".," or name.endswith(".json") and re.fullmatch(r"\d+(\.\d{3})+", text):
        return True  # how numbers are written
    if re.search(r"[«»]|\W [io] \W|\A [io] \Z|  -- ", text):
        return True  # quotation marks, a conjunction between values, a comment in SQL
    words = re.sub(r"\{\w+\}|</?\w+>", "", text)
    return bool(re.search(r"[^\W\d_]{2}", words)) and not NOT_PROSE.fullmatch(text)


@cache
def templates() -> dict[str, Catalog]:
    """Every text in reading order, in the catalogue of the first file that has it."""
    parts: dict[str, Catalog] = {}
    seen = set()

    def add(context: str, text: str, note: str) -> None:
        if (context, text) not in seen:
            seen.add((context, text))
            message = parts.setdefault(part, Catalog()).add(text, context=context or None)
            message.locations, message.auto_comments, message.flags = [(name, None)], [note], set()

    def say(text: str, kind: str, note: str) -> str:
        context = context_of(name, text, kind)
        if is_prose(name, text, kind) and not (context and text in keys):
            add(context, text, f"{kind}; {note}" if note else kind)
        return text

    for part, name, content in sources():  # noqa: B007
        keys = keys_in(nodes_of(name)) if name.startswith("docubot/") else set()
        for id in local_names(name) if name.endswith(".ipynb") else []:
            add(f"names in {name}", id, "name")
        through(name, content, say, {})
    return parts


def path_of(language: str, part: str) -> Path:
    return editions.CATALOGUES / language / f"{part}.po"


def read(language: str, part: str) -> Catalog:
    if not (path := path_of(language, part)).exists():
        return Catalog(locale=language)
    return read_po(path.read_text("utf-8-sig").split("\n"))


def write(language: str, part: str, catalog: Catalog) -> None:
    header = (
        "# Translated from Catalan by a model. See docs/languages.md.\n"
        f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n"MIME-Version: 1.0\\n"\n'
        '"Content-Type: text/plain; charset=utf-8\\n"\n"Content-Transfer-Encoding: 8bit\\n"\n\n'
    )
    for message in catalog:
        message.flags &= {"fuzzy"}  # Babel takes any % or { for a format
    path_of(language, part).parent.mkdir(exist_ok=True)
    with path_of(language, part).open("wb") as file:
        file.write(header.encode())
        write_po(file, catalog, 100, omit_header=True, ignore_obsolete=True, include_previous=True)


def updated(language: str, part: str, known: Catalogue) -> Catalog:
    """`known` brings the translation of a text that has moved here from another catalogue."""
    catalog = read(language, part)
    for message in list(catalog):
        if message.id and not message.string:
            catalog.delete(message.id, message.context)
    catalog.update(templates()[part], keep_user_comments=True)
    for message in list(catalog)[1:]:
        # Babel reads the former text of a fuzzy entry back as a translator's comment.
        message.user_comments = [note for note in message.user_comments if note[:1] != "|"]
        if text := known.get(message.context or "", {}).get(str(message.id)):
            message.string, message.previous_id, message.flags = text, [], set()
        elif message.context:  # a word that looks like another has nothing to do with it
            message.string, message.previous_id, message.flags = "", [], set()
    return catalog


def skeleton(source: str, names: dict[str, str]) -> str:
    """Code with these names changed, and with no comment or text: what no edition may alter."""

    class Blank(ast.NodeTransformer):
        def visit_Constant(self, node: ast.Constant) -> ast.AST:
            return ast.Constant("") if isinstance(node.value, str) else node

        def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
            fields = [ast.dump(self.visit(v)) for v in node.values if hasattr(v, "conversion")]
            return ast.Constant(" ".join(sorted(fields)))

    tree = ast.parse(source)
    for node in ast.walk(tree):
        if not isinstance(node, ast.keyword | ast.alias):
            for field in {"id", "arg", "name"} & set(node._fields):
                setattr(node, field, names.get(getattr(node, field), getattr(node, field)))
        if isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [names.get(id, id) for id in node.names]
    return ast.dump(Blank().visit(tree))


def entry_faults(text: str, new: str, kind: str) -> Iterator[str]:
    if kind == "name" and (not (new.isidentifier() and new.isascii()) or keyword.iskeyword(new)):
        yield "not a name"
    if kind == "string" and Counter(PLACEHOLDER.findall(text)) != Counter(PLACEHOLDER.findall(new)):
        yield "other placeholders"
    if kind == "string" and re.sub(r"(?s)\S(.*\S)?", "x", text) != re.sub(
        r"(?s)\S(.*\S)?", "x", new
    ):
        yield "other space at its ends"
    if Counter(LINK_OR_TAG.findall(text)) != Counter(LINK_OR_TAG.findall(new)):
        yield "other links or tags"


def file_faults(name: str, content: bytes, catalogue: Catalogue) -> Iterator[str]:
    names = catalogue.get(f"names in {name}", {})
    nodes = [n for n in nodes_of(name) if not isinstance(n, ast.keyword)] if names else []
    used = {getattr(node, field, "") for node in nodes for field in ("id", "arg", "name")}
    after = Counter(names.get(id, id) for id in used)
    yield from (f"two names become `{id}`" for id, count in after.items() if count > 1)
    try:
        edition = translate(name, content, catalogue)
        for old, new in zip(code_of(name, content), code_of(name, edition), strict=True):
            if skeleton(old, names) != skeleton(new, {}):
                yield f"the code changes in:\n{new[:600]}"
        if name.startswith("docubot/") and name.endswith(".html"):
            jinja2.Environment().parse(edition.decode())
    except (SyntaxError, jinja2.TemplateSyntaxError) as error:
        yield f"{error}: {getattr(error, 'text', '')}"


def stale(language: str, part: str) -> list[str]:
    """Texts with no translation, and translations of texts that are gone."""
    wanted = {(m.context, m.id) for m in templates().get(part, []) if m.id}
    entries = [message for message in read(language, part) if message.id]
    done = {(m.context, m.id) for m in entries if m.string and not m.fuzzy}
    return [f"{part}: not translated: {text[:70]!r}" for _, text in wanted - done] + [
        f"{part}: no longer in the source: {text[:70]!r}" for _, text in done - wanted
    ]


def faults(language: str, part: str, catalogue: Catalogue) -> Iterator[str]:
    for message in read(language, part):
        if message.id and message.string and not message.fuzzy:
            kind = "".join(message.auto_comments).partition(";")[0]
            for fault in entry_faults(str(message.id), str(message.string), kind):
                yield f"{part}: {fault}: {message.string[:70]!r}"
    for _, name, content in (source for source in sources() if source[0] == part):
        yield from (f"{name}: {fault}" for fault in file_faults(name, content, catalogue))


def main(command: str, language: str, *chosen: str) -> int:
    known = read_catalogues(language)
    parts = chosen or sorted(
        {*templates(), *(p.stem for p in path_of(language, "x").parent.glob("*.po"))}
    )
    if command == "update":
        for part in parts:
            if part in templates():
                write(language, part, updated(language, part, known))
            else:
                path_of(language, part).unlink()
    found = [f for part in parts for f in (*stale(language, part), *faults(language, part, known))]
    print(*found, f"{len(found)} to mend.", sep="\n")
    return bool(found)


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("update", "check"):
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
