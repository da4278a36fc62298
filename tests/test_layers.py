"""Imports run one way, as docs/architecture.md says."""

import re
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "docubot"
RANK = {"cli": 4, "classroom": 3, "views": 2, "simulator": 0}  # teaching modules are 1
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
