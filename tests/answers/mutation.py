"""Mutants of a solution: its answer cells, each time with one small slip in an answer."""

import ast
import re
from collections import Counter
from copy import copy
from dataclasses import dataclass

from answers import stored
from docubot.classroom.starters import ANSWER

COMPARISONS = {
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
OPERATORS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
FUNCTIONS = {"max": "min", "min": "max", "any": "all", "all": "any", "sorted": "list"}
SQL_CONDITION = re.compile(r" AND \w+ = '\w+'| WHERE \w+ = '\w+'$")


@dataclass(frozen=True)
class Mutant:
    name: str  # the line as it was, and the change: it outlives an edit to another line
    cells: list  # the code of every answer cell


def answer_cells(exercise_id):
    cells = stored("solutions", exercise_id).cells
    return [c.source for c in cells if c.cell_type == "code" and ANSWER.search(c.source)]


def mutants(exercise_id):
    sources = answer_cells(exercise_id)
    trees = [ast.parse(source) for source in sources]
    seen, repeats = {tuple(map(ast.unparse, trees))}, Counter()
    for source, tree in zip(sources, trees, strict=True):
        answer = _answer_lines(source)
        for node, put in list(_places(tree)):
            if node.lineno not in answer:
                continue
            line = source.splitlines()[node.lineno - 1].strip()
            for change, slip in _slips(node):
                put(slip)
                code = tuple(map(ast.unparse, trees))
                put(node)
                if code not in seen:
                    seen.add(code)
                    name = f"{_short(line, 50)} | {change}"
                    repeats[name] += 1
                    yield Mutant(name + f" #{repeats[name]}" * (repeats[name] > 1), list(code))


def _answer_lines(source):
    spans = [match.span("answer") for match in ANSWER.finditer(source)]
    lines = [[source.count("\n", 0, end) + 1 for end in span] for span in spans]
    return {number for first, last in lines for number in range(first, last)}


def _places(parent):
    """Each statement and expression below `parent`, with a function that replaces it."""
    for field, value in ast.iter_fields(parent):
        is_list = isinstance(value, list)
        for index, node in enumerate(value if is_list else [value]):
            if not isinstance(node, ast.AST) or field == "returns" or _is_idle(node, parent):
                continue
            holder, key = (value, index) if is_list else (vars(parent), field)
            if isinstance(node, ast.stmt | ast.expr):
                yield node, lambda new, holder=holder, key=key: holder.__setitem__(key, new)
            yield from _places(node)


def _is_idle(node, parent):
    """A docstring, or the fixed words of an f-string, which is emptied whole instead."""
    return isinstance(node, ast.Constant) and isinstance(parent, ast.Expr | ast.JoinedStr)


def _slips(node):
    """Each wrong version of `node`, after a few words that tell it from the others."""
    for new in _replacements(node):
        yield f"{_short(node)} → {_short(new)}", new
    for part, new in _omissions(node):
        yield f"without {_short(part)}", new
    if isinstance(node, ast.If | ast.IfExp | ast.While):
        yield "never", _with(node, test=ast.Constant(False))
        yield "always", _with(node, test=ast.Constant(True))
        yield "negated", _with(node, test=ast.UnaryOp(ast.Not(), node.test))


def _replacements(node):
    match node:
        case ast.Compare(ops=[operator]):
            return [_with(node, ops=[other()]) for other in COMPARISONS[type(operator)]]
        case ast.BoolOp(op=operator):
            return [_with(node, op=ast.Or() if isinstance(operator, ast.And) else ast.And())]
        case ast.BinOp(op=operator) if type(operator) in OPERATORS:
            return [_with(node, op=OPERATORS[type(operator)]())]
        case ast.Constant(bool(value)):
            return [ast.Constant(not value)]
        case ast.Constant(int(value) | float(value)):
            return [ast.Constant(value + 1), ast.Constant(value - 1)]
        case ast.Constant(str(value)):
            return [ast.Constant("" if value else "x")]
        case ast.JoinedStr():
            return [ast.Constant("")]
        case ast.Name(name, ast.Load()) if name in FUNCTIONS:
            return [ast.Name(FUNCTIONS[name])]
        case ast.Name("Exception"):
            return [ast.Name("ValueError")]
        case ast.Continue():
            return [ast.Break()]
        case ast.Break():
            return [ast.Continue()]
    return []


def _omissions(node):
    """Each part that `node` can lose, and what is left."""
    match node:
        case ast.Return() | ast.Raise() | ast.Break() | ast.Continue() | ast.Expr():
            yield node, ast.Pass()
        case ast.Assign() | ast.AugAssign() | ast.AnnAssign():
            yield node, ast.Pass()
        case ast.UnaryOp(ast.Not(), operand):
            yield f"not before {_short(operand)}", operand
        case ast.BinOp(left, _, right):
            yield right, left
        case ast.Subscript(value, ast.Slice() as part):
            yield part, value
        case ast.BoolOp() | ast.JoinedStr():
            parts = _each_left_out(node, "values")
            is_text = isinstance(node, ast.JoinedStr)
            yield from (p for p in parts if not (is_text and isinstance(p[0], ast.Constant)))
        case ast.List(ctx=ast.Load()) | ast.Tuple(ctx=ast.Load()) | ast.Set():
            yield from _each_left_out(node, "elts")
        case ast.Dict(keys, values):
            for n, key in enumerate(keys):
                yield key or values[n], ast.Dict(_without(keys, n), _without(values, n))
        case ast.Call(function, arguments):
            yield from _each_left_out(node, "keywords")
            if isinstance(function, ast.Attribute) and not arguments:
                yield f".{function.attr}()", function.value
            if isinstance(function, ast.Name) and len(arguments) == 1:
                yield f"{function.id}()", arguments[0]
        case ast.Try(handlers=[_, _, *_]):
            yield from _each_left_out(node, "handlers")
        case ast.Try(body):
            yield "try", ast.If(ast.Constant(True), body, [])
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            for n, loop in enumerate(node.generators):
                for condition, unfiltered in _each_left_out(loop, "ifs"):
                    loops = [*node.generators[:n], unfiltered, *node.generators[n + 1 :]]
                    yield condition, _with(node, generators=loops)
        case ast.Constant(str(text)):
            for condition in SQL_CONDITION.findall(text):
                yield condition, ast.Constant(text.replace(condition, ""))


def _each_left_out(node, field):
    items = getattr(node, field)
    return [(item, _with(node, **{field: _without(items, n)})) for n, item in enumerate(items)]


def _without(items, index):
    return items[:index] + items[index + 1 :]


def _with(node, **fields):
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _short(code, width=40):
    text = " ".join((code if isinstance(code, str) else ast.unparse(code)).split())
    return text if len(text) <= width else f"{text[:width]}…"
