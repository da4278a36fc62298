"""The package's source as a lesson shows it: in the reader's language, and with no `_()`."""

import ast
import re
from collections.abc import Iterator
from string import Formatter

from docubot.editions import SOURCE, _, language
from docubot.editions.catalogues import catalogue
from docubot.editions.python import as_literal, offsets, rewrite

IMPORT_OF_THE_MARK = re.compile(r"(?m)(?<=\n\n)from \S+ import _\n\n|^from \S+ import _\n")


def as_listing(source: str) -> str:
    source = IMPORT_OF_THE_MARK.sub("", source)
    if language() != SOURCE:
        remarks = catalogue(language(), "listings/*").get("", {})

        def say(text: str, kind: str, note: str) -> str:
            return text if kind == "string" else remarks.get(text, text)

        source = rewrite(source, say, {})
    return _without_marks(source)


def _without_marks(source: str) -> str:
    """`_("Hola")` becomes `"Hello"`, and `_("Hola {qui}").format(qui=u.nom)` an f-string."""
    try:
        marks = sorted(_marks(ast.parse(source)), key=lambda m: (m[0].lineno, m[0].col_offset))
    except SyntaxError:  # part of a statement, such as a lambda
        return source
    at = offsets(source)
    written, position = "", 0
    for call, message, values in marks:
        written += source[position : at(call.lineno, call.col_offset)]
        position = at(call.end_lineno or 0, call.end_col_offset or 0)
        text, fields = _(str(message.value)), None
        if values is not None:
            text, fields = _with_fields(text, values)
        old = source[at(message.lineno, message.col_offset) :]
        written += as_literal(text, fields, old, before=written.rpartition("\n")[2])
    return written + source[position:]


def _marks(node: ast.AST) -> Iterator[tuple[ast.Call, ast.Constant, list[ast.keyword] | None]]:
    """Each marked message, and what it is formatted with there, if anything."""
    match node:
        case ast.Call(
            ast.Attribute(ast.Call(ast.Name("_"), [ast.Constant() as message]), "format"), []
        ) if all(value.arg for value in node.keywords):
            yield node, message, node.keywords
        case ast.Call(ast.Name("_"), [ast.Constant() as message]):
            yield node, message, None
        case ast.JoinedStr():  # before Python 3.12, what is inside has no position of its own
            return
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _marks(child)


def _with_fields(text: str, values: list[ast.keyword]) -> tuple[str, dict[str, str]]:
    """The text with its fields numbered, and the code that goes in place of each number."""
    code = {value.arg: ast.unparse(value.value) for value in values}
    numbered, fields = "", dict[str, str]()
    for words, name, spec, conversion in Formatter().parse(text):
        numbered += words.replace("{", "{{").replace("}", "}}")
        if name is not None:
            value = ast.unparse(ast.parse(_without_marks(code.get(name, name))))
            ending = (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
            numbered += f"{{{len(fields)}}}"
            fields[str(len(fields))] = f"{{{value}{ending}}}"
    return numbered, fields
