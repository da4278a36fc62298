"""Imports run one way, as docs/architecture.md says."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "docubot"
# The teaching modules are 1.
RANK = {"cli": 4, "classroom": 3, "views": 2, "simulator": 0, "editions": -1, "errors": -2}
RANK["ordres"] = -2
IMPORT = re.compile(r"^\s*(?:from|import) docubot(?:\.| import )(\w+)", re.MULTILINE)
EDGES = {
    (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), target)
    for path in PACKAGE.rglob("*.py")
    if path.parent != PACKAGE or not path.name.startswith("__")
    for target in IMPORT.findall(path.read_text("utf-8"))
}


def test_no_layer_imports_one_above_it():
    assert [(a, b) for a, b in EDGES if RANK.get(a, 1) < RANK.get(b, 1)] == []


def test_only_the_client_knows_the_simulator():
    assert {a for a, b in EDGES if b == "simulator" and a not in RANK} == {"client"}


def test_the_guard_stands_alone():
    assert {b for a, b in EDGES if a == "guarda"} == set()


def test_no_two_modules_import_each_other_even_inside_a_function():
    files = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    graph = {}
    for name, path in files.items():
        targets = set()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                base = name.rsplit(".", node.level)[0] if node.level else ""
                module = ".".join(filter(None, [base, node.module]))
                inner = {f"{module}.{alias.name}" for alias in node.names}
                targets |= inner | (set() if inner <= files.keys() else {module})
        graph[name] = {t for each in targets for t in (each, f"{each}.__init__") if t in files}
    del graph["docubot.__init__"]  # it loads each name on first use
    assert len(list(TopologicalSorter(graph).static_order())) > 100
