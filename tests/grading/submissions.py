"""Builds what students hand in, and reads what the grader writes."""

import csv
import io
import json
import zipfile

from answers import SOLUTION, STARTER, Case, notebook


def solved(exercise="01", student="", *, before=(), after=(), answer=SOLUTION):
    """A notebook, as plain data, with extra code cells at its start and its end."""
    node = json.loads(json.dumps(notebook(Case(exercise, answer), student)))
    node["cells"] = [*map(code_cell, before), *node["cells"], *map(code_cell, after)]
    return node


def blank(exercise="01", student="", **extra):
    return solved(exercise, student, answer=STARTER, **extra)


def code_cell(source):
    return {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }


def edited(node, old, new):
    assert any(old in cell["source"] for cell in node["cells"]), old
    cells = [{**cell, "source": cell["source"].replace(old, new)} for cell in node["cells"]]
    return {**node, "cells": cells}


def in_the_answer(code):
    """The solution of exercise 01, with code run just before an answer, in the same cell."""
    return edited(solved(), "def llistar_projectes(", f"{code}\n\ndef llistar_projectes(")


def code_of(node):
    return [cell["source"] for cell in node["cells"] if cell["cell_type"] == "code"]


def as_bytes(content):
    if isinstance(content, dict):
        return json.dumps(content, indent=1, ensure_ascii=False).encode()
    return content


def write(folder, files):
    """`files` maps each path to a notebook, to bytes or, for an empty folder, to None."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            (folder / name).mkdir()
        else:
            (folder / name).write_bytes(as_bytes(content))
    return folder


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(f"{name}/" if content is None else name, as_bytes(content) or b"")
    return buffer.getvalue()


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=";"))


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }
