"""A catalogue changes a file's words, and can do nothing else to it."""

import ast
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docubot.editions.files import translate


def through(name, text, texts, **contexts):
    return translate(name, text.encode(), {"": texts, **contexts}).decode()


def value_of(source):
    names = {"n": 3, "d": {"k": "v"}}
    exec(source, names)
    return names["x"]


@pytest.mark.parametrize(
    "source", ['x = "un text"', 'x = (\n    "un "\n    "text"\n)', 'x = """un text"""']
)
@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"\"'\\\n\t{}#é ", "n", '"""', "word " * 9]), min_size=1).map("".join)
)
def test_any_translation_is_only_text(source, new):
    assert value_of(through("a.py", source, {"un text": new})) == new


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"\"'\\\n ", "{{", "}}", "{n}", "{1}", "word " * 9]), min_size=1))
def test_fields_go_where_the_translation_puts_them(pieces):
    new = "".join(pieces)
    source = through("a.py", "x = f\"hi ha {n:>2} de {d['k']!r}\"", {"hi ha {n} de {1}": new})
    assert value_of(source) == new.format(None, "'v'", n=" 3")


def test_a_translation_can_add_no_code():
    source = through("a.py", 'x = f"hi ha {n}"', {"hi ha {n}": "{n} and {d['k']} or {d}"})
    assert value_of(source) == "hi ha 3"


def test_strings_inside_fields_comments_and_docstrings():
    source = '''def f(n):
    """Diu si n'hi ha."""
    # Dues línies
    # de comentari.
    return f"{'en queden' if n else 'cap ni un'}"  # i una més
'''
    texts = {
        "Diu si n'hi ha.": 'Says "some"',
        "Dues línies\nde comentari.": "One line.",
        "en queden": "some left",
        "i una més": "one more",
    }
    new = through("a.py", source, texts)
    assert ast.get_docstring(ast.parse(new).body[0]) == 'Says "some"'
    assert new.splitlines()[2:] == [
        "    # One line.",
        """    return f"{'some left' if n else 'cap ni un'}"  # one more""",
    ]


def test_a_name_changes_but_not_as_an_attribute_or_a_keyword():
    names = {"names in a.py": {"nom": "name"}}
    new = through("a.py", 'nom = f(é, nom=nom, b=x.nom); print(f"{nom} {x.nom}")', {}, **names)
    assert new == 'name = f(é, nom=name, b=x.nom); print(f"{name} {x.nom}")'


def test_a_lone_word_changes_only_in_its_own_file():
    texts = {"a.py": {"cap": "none"}}
    assert through("a.py", '"" or "cap"', {}, **texts) == '"" or "none"'
    assert through("b.py", '"" or "cap"', {}, **texts) == '"" or "cap"'


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.md", "# Títol\r\n\r\nl'un\r\n", '# Títol\n\n<it\'s "one">\n'),
        ("a.svg", "<text>l'un</text>", '<text>&lt;it\'s "one"&gt;</text>'),
        ("a.sql", "VALUES ('l''un')", "VALUES ('<it''s \"one\">')"),
        ("a.jsonl", '{"l\'un": "l\'un"}', '{"l\'un": "<it\'s \\"one\\">"}'),
        ("a.ipynb", "{tallat", "{tallat"),
    ],
)
def test_each_kind_of_file_gets_its_own_quoting(name, old, new):
    assert through(name, old, {"l'un": '<it\'s "one">'}) == new


def test_a_notebook_loses_its_catalan_outputs():
    cell = {"cell_type": "code", "source": ['x = "un text"'], "outputs": [{"text": "un text"}]}
    new = through("a.ipynb", json.dumps({"cells": [cell]}), {"un text": "a text"})
    assert "un text" not in new and json.loads(new)["cells"][0]["source"] == ['x = "a text"']
