"""Keep the catalogues in step with the Catalan: `translations.py COMMAND LANGUAGE [PART...]`.

`update` adds new texts, marks changed ones as fuzzy and drops the rest. `check` lists what is
missing, stale or would change the code. A part is a catalogue's name, such as `lesson-08` or
`guard`, on whichever shelves it has a file; with none, all are meant.
"""

import ast
import builtins
import io
import json
import keyword
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract
from babel.messages.pofile import read_po, write_po

from docubot import editions
from docubot.classroom.catalog import CHECKS
from docubot.classroom.material import course_files
from docubot.classroom.starters import make_solution, make_starter
from docubot.editions.catalogues import Catalogue, entries
from docubot.editions.files import (
    context_of,
    owns_every_name,
    part_of,
    texts_for,
    through,
    translate,
)

ROOT = Path(__file__).parents[1]
# The catalogue of each part of the package, by how its paths begin. The first match counts.
PARTS = {
    r"editions/|simulator/policy/": "",
    r"nubelia/|prompts|eines|preguntes": "nubelia",
    r"guarda/": "guard",
    r"client/|ordres": "client",
    r"avaluacio": "evaluation",
    r"simulator/": "simulator",
    r"views/": "views",
    r"classroom/checks/ex(\d\d)": r"exercise-\1",
    r"classroom/(checks/|marking|isolation|watchdog|report)": "checks",
    r"classroom/grading/(runner|child|shell|launcher|confinement|outcome|notebook)": "running",
    r"classroom/grading/": "grading",
    r"classroom/|cli\.py": "classroom",
    r"": "teaching",
}
LISTED = ("nubelia", "guard", "client", "evaluation", "teaching")  # lessons show their comments
DATA = (".md", ".sql", ".jsonl")  # what `read_data` translates
OWN_EXERCISE = re.compile(r"exercise-[5-9]")  # an instructor's, in their own language
NOT_PROSE = re.compile(
    r"\s*(SELECT|INSERT|UPDATE|DELETE|CREATE|PRAGMA|BEGIN)\b.*|(noqa|type|fmt|ruff):.*|!/.*"
    r"|(?=\S*(_|\w[./:=-]\w|\d|[a-z][A-Z]))[\w./:=*-]+|[-.]+[a-z-]+",
    re.ASCII | re.DOTALL,
)
MARKUP = re.compile(r"\{%.*?%\}|\{\{.*?\}\}|<[^<>]*>")
QUOTED_PROSE = re.compile(r"""lang="ca"|(?<!class=)"[^"<>{}=]*([A-ZÀ-ú]|\w \w)[^"<>{}=]*\"""")
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\w*(?:![rsa])?(?::[^ {}]+)?\}|%(?:\(\w+\))?[sdr]\b")
LINK_OR_TAG = re.compile(r"\]\([^)#]*|</?(?:details|summary|img|div|span|b|a|p|td|code)\b|```")
QUOTED_NAME = re.compile(r"`([A-Z]+|\w+_\w+)\b")  # a plain word may as well be a key
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.JoinedStr)

Text = tuple[str, str | tuple[str, str], str]  # context, text (or singular and plural), note
Source = tuple[str, str, bytes]  # shelf and part, the file's name, its content


@cache
def sources() -> list[Source]:
    """Each file, with the catalogue that it feeds. An exercise comes unsolved and solved."""
    scripts = ("start.py", "scripts/handout.py")
    found = [("package/start", name, (ROOT / name).read_bytes()) for name in scripts]
    for path in sorted(editions.PACKAGE.rglob("*")):
        inner = path.relative_to(editions.PACKAGE).as_posix()
        part = next(m.expand(to) for start, to in PARTS.items() if (m := re.match(start, inner)))
        is_data = path.suffix in DATA and part != "guard"  # its SQL holds no text for people
        if part and (path.suffix in (".py", ".html") or is_data):
            found.append((f"package/{part}", f"docubot/{inner}", path.read_bytes()))
        if part in LISTED and path.suffix == ".py":
            found.append((f"listings/{part}", f"docubot/{inner}", path.read_bytes()))
    for path in course_files():
        name, part = path.as_posix(), part_of(path)
        if path.parent.name == "exercises":
            solution = ROOT / "solutions" / path.name
            found.append((f"course/{part}", name, make_starter(solution)))
            found.append((f"instructor/{part}", name, make_solution(solution)))
        else:
            found.append((f"course/{part}", name, (ROOT / path).read_bytes()))
    guide = "docs/guia-docent.md"
    found.append(("instructor/guide", guide, (ROOT / guide).read_bytes()))
    return [source for source in found if not OWN_EXERCISE.search(source[0])]


def code_of(name: str, content: bytes) -> list[str]:
    if name.endswith(".ipynb"):
        cells = json.loads(content)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    return [content.decode()] if name.endswith(".py") else []


def nodes_of(name: str, content: bytes) -> list[ast.AST]:
    return [node for cell in code_of(name, content) for node in ast.walk(ast.parse(cell))]


def strings_in(nodes: list[ast.AST]) -> set[str]:
    return {n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}


@cache
def stands_alone(name: str) -> bool:
    contents = [content for _, n, content in sources() if n == name and n.endswith(".ipynb")]
    return any(owns_every_name(json.loads(content)) for content in contents)


@cache
def local_names(name: str) -> list[str]:
    """What a notebook binds, but for what something outside it may know by that name."""
    nodes = [node for _, n, content in sources() if n == name for node in nodes_of(n, content)]
    strings, keywords = strings_in(nodes), {n.arg for n in nodes if isinstance(n, ast.keyword)}
    bound, fixed = [], {"ALUMNE", "self", *dir(builtins)}
    if name.startswith("exercises/"):
        checks = CHECKS / f"ex{Path(name).stem}.py"
        asked = strings_in(nodes_of(checks.name, checks.read_bytes()))
        asked |= {id for message in asked for id in QUOTED_NAME.findall(message)}
        # An answer may pass by name the argument of any function that it is given.
        fixed |= {node.arg for node in nodes if isinstance(node, ast.arg)}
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
    if stands_alone(name):
        imported = {n.asname or n.name for n in nodes if isinstance(n, ast.alias)}
        fixed = {"ALUMNE", "self", *dir(builtins), *imported, *asked}
    else:
        fixed |= {id for id in bound if id.isupper() or "_" in id} & (asked | strings)
    return [id for id in dict.fromkeys(bound) if id not in fixed and len(id) > 1]


def is_prose(text: str, kind: str) -> bool:
    """Whether to offer a translator a piece of a file that has no marks, such as a notebook."""
    if kind == "markup":
        return bool(re.search(r"[^\W\d]{2}", MARKUP.sub("", text)) or QUOTED_PROSE.search(text))
    if kind == "paragraph":
        return bool(re.search(r"[^\W\d]{2}", text.replace("</details>", "")))
    if text == ".," or re.search(r"[«»]|\W [io] \W|\A [io] \Z|  -- ", text):
        return True  # how numbers are written, quotation marks, a conjunction, a comment in SQL
    words = re.sub(r"\{\w+\}|</?\w+>", "", text)
    return bool(re.search(r"[^\W\d_]{2}", words)) and not NOT_PROSE.fullmatch(text)


def marked(name: str, content: bytes) -> Iterator[Text]:
    """The messages of the package's code and templates."""
    method = "python" if name.endswith(".py") else "jinja2.ext:babel_extract"
    options = {"trimmed": "true", "silent": "false"}
    keywords = {"_": None, "ngettext": (1, 2), "gettext": None}
    for _, text, _, _ in extract(method, io.BytesIO(content), keywords, options=options):
        yield "", text, "string"


def pieces(name: str, content: bytes) -> list[Text]:
    found: list[Text] = []

    def say(text: str, kind: str, note: str) -> str:
        if is_prose(text, kind) or stands_alone(name) and re.search("[a-z]{2}", text):
            found.append((context_of(name, text, kind), text, f"{kind}; {note}" if note else kind))
        return text

    through(name, content, say, {})
    return found


def texts_of(source: Source) -> list[Text]:
    part, name, content = source
    if part.startswith("listings/"):
        return [text for text in pieces(name, content) if not text[2].startswith("string")]
    if part.startswith("package/") and name.endswith(DATA):
        return [("", text, note) for _, text, note in pieces(name, content) if note != "comment"]
    if part.startswith("package/"):
        return list(marked(name, content))
    if not name.endswith(".ipynb"):
        return pieces(name, content)
    words = {
        getattr(n, field, "") for n in nodes_of(name, content) for field in ("id", "arg", "name")
    }
    names = [(f"names in {name}", id, "name") for id in local_names(name) if id in words]
    return names + pieces(name, content)


@cache
def template(part: str) -> Catalog:
    """A catalogue's texts in reading order. A solution's holds only what its exercise's lacks."""
    given = template(part.replace("instructor/", "course/")) if "instructor/" in part else Catalog()
    catalog = Catalog()
    for source in (source for source in sources() if source[0] == part):
        for context, text, note in texts_of(source):
            if not given.get(text, context or None) and not catalog.get(text, context or None):
                message = catalog.add(text, context=context or None)
                message.locations, message.auto_comments = [(source[1], None)], [note]
                message.flags = set()
    return catalog


def parts(language: str) -> list[str]:
    """Those that the source asks for, and those that are there."""
    folder = editions.CATALOGUES / language
    there = {path.relative_to(folder).with_suffix("").as_posix() for path in folder.glob("*/*.po")}
    return sorted({source[0] for source in sources()} | there)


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
    path_of(language, part).parent.mkdir(parents=True, exist_ok=True)
    with path_of(language, part).open("wb") as file:
        file.write(header.encode())
        write_po(file, catalog, 100, omit_header=True, ignore_obsolete=True, include_previous=True)


def compendium(language: str) -> dict[object, str]:
    """Every translation there is, for a text that has moved or is used again."""
    return {(entry.context, entry.id): entry.string for entry in entries(language, "*/*")}


def updated(language: str, part: str, known: dict[object, str]) -> Catalog:
    catalog = read(language, part)
    for message in list(catalog):
        if message.id and not message.string:
            catalog.delete(message.id, message.context)
    catalog.update(template(part), keep_user_comments=True)
    for message in list(catalog)[1:]:
        # Babel reads the former text of a fuzzy entry back as a translator's comment.
        message.user_comments = [note for note in message.user_comments if note[:1] != "|"]
        if is_done(message):
            continue
        if text := known.get((message.context, message.id)):
            message.string, message.previous_id, message.flags = text, [], set()
        elif message.context:  # a word that looks like another has nothing to do with it
            message.string, message.previous_id, message.flags = "", [], set()
    return catalog


def forms(text: str | tuple[str, ...]) -> tuple[str, ...]:
    """A text, or its singular and plural."""
    return (text,) if isinstance(text, str) else tuple(text)


def is_done(message: Message) -> bool:
    return bool(message.id) and all(forms(message.string or "")) and not message.fuzzy


def skeleton(source: str, names: dict[str, str], everywhere: bool = False) -> str:
    """Code with these names changed, and with no comment or text: what no edition may alter."""

    class Blank(ast.NodeTransformer):
        def visit_Constant(self, node: ast.Constant) -> ast.AST:
            return ast.Constant("") if isinstance(node.value, str) else node

        def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
            fields = [ast.dump(self.visit(v)) for v in node.values if hasattr(v, "conversion")]
            return ast.Constant(" ".join(sorted(fields)))

    tree = ast.parse(source)
    for node in ast.walk(tree):
        if everywhere or not isinstance(node, ast.keyword | ast.alias | ast.Attribute):
            for field in {"id", "arg", "name", "attr"} & set(node._fields):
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


def file_faults(name: str, content: bytes, texts: Catalogue) -> Iterator[str]:
    names = texts.get(f"names in {name}", {})
    nodes = [n for n in nodes_of(name, content) if not isinstance(n, ast.keyword)]
    used = {getattr(node, field, "") for node in nodes for field in ("id", "arg", "name")}
    after = Counter(names.get(id, id) for id in used)
    yield from (f"two names become `{id}`" for id, count in after.items() if count > 1)
    try:
        edition = translate(name, content, texts)
        code = "\n".join(code_of(name, edition))
        for id in set(QUOTED_NAME.findall(edition.decode(errors="replace"))) & set(names):
            if id not in code:
                yield f"the prose says `{id}`, which the code calls `{names[id]}`"
        for old, new in zip(code_of(name, content), code_of(name, edition), strict=True):
            if skeleton(old, names, stands_alone(name)) != skeleton(new, {}):
                yield f"the code changes in:\n{new[:600]}"
    except SyntaxError as error:
        yield f"{error}: {error.text}"


def hidden_marks(name: str, content: bytes) -> Iterator[str]:
    """A throwaway `_` hides the mark from its whole function, and Babel reads no f-string."""
    for scope in nodes_of(name, content):
        inside = list(ast.walk(scope)) if isinstance(scope, SCOPES) else []
        if not any(isinstance(n, ast.Call) and getattr(n.func, "id", "") == "_" for n in inside):
            continue
        stores = [n.id for n in inside if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        if isinstance(scope, ast.JoinedStr):
            yield f"line {scope.lineno}: move `_()` out of the f-string"
        elif "_" in stores + [n.arg for n in inside if isinstance(n, ast.arg)]:
            yield f"line {scope.lineno}: this calls `_()`, so give its throwaway `_` another name"


def stale(language: str, part: str) -> list[str]:
    """Texts with no translation, and translations of texts that are gone."""
    wanted = {(m.context, m.id) for m in template(part) if m.id}
    done = {(m.context, m.id) for m in read(language, part) if is_done(m)}
    return [f"{part}: not translated: {text[:70]!r}" for _, text in wanted - done] + [
        f"{part}: no longer in the source: {text[:70]!r}" for _, text in done - wanted
    ]


def faults(language: str, part: str) -> Iterator[str]:
    for message in filter(is_done, read(language, part)):
        kind = "".join(message.auto_comments).partition(";")[0]
        for text, new in zip(forms(message.id), forms(message.string), strict=False):
            yield from (f"{part}: {fault}: {new[:70]!r}" for fault in entry_faults(text, new, kind))
        if part.startswith("package/") and len(wordings(language)[message.id]) > 1:
            yield f"{part}: another catalogue translates this otherwise: {message.id[:70]!r}"
    shelf = part.partition("/")[0]
    for _, name, content in (source for source in sources() if source[0] == part):
        if shelf == "package":
            yield from (f"{name}: {fault}" for fault in hidden_marks(name, content))
        elif shelf != "listings":
            found = file_faults(name, content, texts_for(Path(name), language))
            yield from (f"{name}: {fault}" for fault in found)


@cache
def wordings(language: str) -> dict[object, set[object]]:
    """The package's catalogues are read as one, so a message must have one translation."""
    found = defaultdict(set)
    for entry in entries(language, "package/*"):
        found[entry.id].add(entry.string)
    return found


def main(command: str, language: str, *chosen: str) -> int:
    names = [part for part in parts(language) if not chosen or part.partition("/")[2] in chosen]
    if command == "update":
        known = compendium(language)
        for part in names:
            if len(template(part)):
                write(language, part, updated(language, part, known))
            else:
                path_of(language, part).unlink(missing_ok=True)
    found = [fault for part in names for fault in (*stale(language, part), *faults(language, part))]
    print(*found, f"{len(found)} to mend.", sep="\n")
    return bool(found)


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in ("update", "check"):
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
