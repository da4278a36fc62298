"""Rewrites Python source: its strings, comments and local names, and nothing else."""

import ast
import inspect
import io
import re
import textwrap
import tokenize
from collections.abc import Callable, Iterator
from itertools import accumulate

Say = Callable[[str, str, str], str]  # of a text, its kind and a note for the translator
Literal = ast.Constant | ast.JoinedStr

WIDTH = 100
FIELD = re.compile(r"\{\{|\}\}|\{(\w+)\}")
WORD = re.compile(r"(?:\{\{|\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|\\.|[^ ])*?(?: +|(?:\\n)+|\Z)", re.S)


def rewrite(source: str, say: Say, names: dict[str, str]) -> str:
    """In `names`, a key with a dot in front renames an attribute or a keyword argument."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # a cell with a magic, or someone's unfinished work
        return source
    lines = source.split("\n")
    at = offsets(source)
    nodes = list(ast.walk(tree))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    keywords = {at(n.lineno, n.col_offset) for n in nodes if isinstance(n, ast.keyword)}
    spans: list[tuple[int, int, Literal | str | None]] = [
        (at(n.lineno, n.col_offset), at(n.end_lineno or 0, n.end_col_offset or 0), n)
        for n in _literals(tree)
    ]
    previous = ""
    for kind, word, (row, column), _, _ in tokenize.generate_tokens(io.StringIO(source).readline):
        start = at(row, 0) + column
        if kind == tokenize.COMMENT:  # with the lines that continue it
            alone = not lines[row - 1][:column].strip()
            block = re.findall(rf"\A#.*(?:\n {{{column}}}#.*)*", source[start:])[0]
            spans.append((start, start + len(block if alone else word), None))
        elif new := names.get(f".{word}" if previous == "." or start in keywords else word):
            spans.append((start, start + len(word), new))
        previous = word

    written, position = "", 0
    for start, end, what in sorted(spans, key=lambda span: span[0]):
        if start < position:  # inside the last one
            continue
        written += source[position:start]
        old, before, position = source[start:end], written.rpartition("\n")[2], end
        if what is None:
            written += _comment(old, before, say)
        elif isinstance(what, str):
            written += what
        elif isinstance(what, ast.Constant) and what in docstrings:
            written += _docstring(str(what.value), before, say) or old
        else:
            written += old if re.match("(?i)f?r", old) else _string(what, old, before, say, names)
    return written + source[position:]


def offsets(source: str) -> Callable[[int, int], int]:
    """Turns the row and the byte that `ast` gives for a node into a position in the source."""
    lines = [*source.split("\n"), ""]  # the tokenizer ends on a row of its own
    starts = [0, 0, *accumulate(len(line) + 1 for line in lines)]
    return lambda row, byte: starts[row] + len(lines[row - 1].encode()[:byte].decode())


def _literals(node: ast.AST) -> Iterator[Literal]:
    match node:
        case ast.JoinedStr() | ast.Constant(str()):
            yield node
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _literals(child)


def _comment(old: str, before: str, say: Say) -> str:
    text = re.sub(r"(?m)^ *# ?", "", old)
    if (new := say(text, "comment", "")) == text:
        return old
    if before.strip():
        return "# " + new.replace("\n", " ")
    return "# " + f"\n{before}# ".join(_wrapped(new, WIDTH - len(before) - 2))


def _docstring(value: str, before: str, say: Say) -> str | None:
    text = inspect.cleandoc(value)
    if (new := say(text, "docstring", "")) == text:
        return None
    rows = _wrapped(re.sub(r'\\|"(?="|\Z)', r"\\\g<0>", new), WIDTH - len(before) - 3)
    body = textwrap.indent("\n".join(rows), before).lstrip()
    return f'"""{body}\n{before}"""' if rows[1:] else f'"""{body}"""'


def _wrapped(text: str, width: int) -> list[str]:
    return [row for line in text.split("\n") for row in textwrap.wrap(line, width) or [""]]


def _string(node: Literal, old: str, before: str, say: Say, names: dict[str, str]) -> str:
    """A translation says where each field of an f-string goes, and can add no code."""
    original = ast.dump(node)
    fields: dict[str, ast.FormattedValue] = {}
    text = str(node.value) if isinstance(node, ast.Constant) else ""
    for part in node.values if isinstance(node, ast.JoinedStr) else []:
        if isinstance(part, ast.FormattedValue):
            label = getattr(part.value, "id", None)
            fields[label := label if label and label not in fields else str(len(fields))] = part
            text += f"{{{label}}}"
        else:
            text += re.sub("[{}]", r"\g<0>\g<0>", ast.literal_eval(part))
    note = "; ".join(f"{{{k}}}: {ast.unparse(v.value)}" for k, v in fields.items() if k.isdigit())
    new = say(text, "string", note)
    known = "|".join([r"\{\{|\}\}", *(rf"\{{{label}\}}" for label in fields)])
    if isinstance(node, ast.JoinedStr) and {"{", "}"} & set(re.sub(known, "", new)):
        new = text
    code = {label: _field(part, say, names) for label, part in fields.items()}
    if new == text and ast.dump(node) == original:
        return old
    return as_literal(new, code if isinstance(node, ast.JoinedStr) else None, old, before)


def as_literal(new: str, fields: dict[str, str] | None, old: str, before: str) -> str:
    """A text as source, to follow `before` in place of `old`. With `fields`, as an f-string."""
    code = fields or {}
    block = re.match(r"""f?("{3}|'{3})(\\\n)?""", old)
    quote = '"""' if block or any('"' in field for field in code.values()) else '"'
    quote = "'" if not block and not code and '"' in new and "'" not in new else quote
    body = "".join(c if c.isprintable() and c != "\\" else repr(c)[1:-1] for c in new)
    body = re.sub(r'"(?="|\Z)' if len(quote) == 3 else quote, r"\\\g<0>", body)
    if block:
        body = (block[2] or "") + re.sub(r"\\.", lambda m: "\n" if m[0] == r"\n" else m[0], body)
    prefix = "" if fields is None else "f"
    body = FIELD.sub(lambda m: code.get(m[1], m[0]), body) if prefix else body
    whole = f"{prefix}{quote}{body}{quote}"
    if block or len(quote) == 3 or len(before + whole) < WIDTH:
        return whole
    outer = re.sub(r"\S.*", "", before)
    indent, rows = outer + "    " * bool(before.strip()), [""]
    for word in WORD.findall(body):
        if len(indent + rows[-1] + word) > WIDTH - 4 or rows[-1].endswith(r"\n") and word:
            rows.append("")
        rows[-1] += word
    pieces = [f"{prefix * bool(re.search('[{}]', row))}{quote}{row}{quote}" for row in rows if row]
    stacked = f"\n{indent}".join(pieces)
    return f"(\n{indent}{stacked}\n{outer})" if before.strip() else stacked


def _field(part: ast.expr, say: Say, names: dict[str, str]) -> str:
    """One part of an f-string as source. The node changes with it."""
    if not isinstance(part, ast.FormattedValue):
        return str(ast.literal_eval(part))
    code = rewrite(ast.unparse(part.value), say, names)
    part.value = ast.parse(code, mode="eval").body
    conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
    spec = "".join(_field(p, say, names) for p in getattr(part.format_spec, "values", []))
    code = ast.unparse(part.value)
    return f"{{{' ' * code.startswith('{')}{code}{conversion}{':' * bool(spec)}{spec}}}"
