import shutil
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docubot.nubelia.documentacio import MAX_FRAGMENTS, WIKI, cercar_documentacio
from docubot.nubelia.eines import crear_guarda
from docubot.nubelia.eines.documentacio import eina_documentacio

LIMIT = "plans.md › Límit de tasques"


def sources(query, **options):
    return [passage["font"] for passage in cercar_documentacio(query, **options)]


def guarded_search(query, wiki=WIKI):
    guard = crear_guarda([eina_documentacio(wiki)])
    return guard.proposar(guard.obrir_sessio("nuria"), "cercar_documentacio", {"consulta": query})


@pytest.mark.parametrize(
    ("query", "source"),
    [
        ("el meu projecte Atlas supera el límit de tasques del meu pla?", LIMIT),
        ("LIMITS TASCA PLANS", LIMIT),
        (unicodedata.normalize("NFD", "límit"), LIMIT),
        ('límit" OR font:* NEAR(', LIMIT),
        ("-límit'; DROP TABLE wiki --\x00", LIMIT),
        ("preu", "plans.md › Preus"),
        ("com arxivo un projecte?", "projectes.md › Arxivar un projecte"),
        ("cancellar subscripcions", "facturacio.md › Cancel·lar la subscripció"),
        ("canceŀlació", "facturacio.md › Cancel·lar la subscripció"),
        ("copia seguretat", "suport.md › Còpies de seguretat"),
    ],
)
def test_the_best_passage_comes_first(query, source):
    assert sources(query)[0] == source


@pytest.mark.parametrize("query", ["", "?*", "com es fa a Nubelia?", "recepta de paella", "AND"])
def test_nothing_is_found(query):
    assert sources(query) == []


def test_the_tool_says_that_it_found_nothing():
    result = guarded_search("recepta de paella")
    assert (result.estat, result.dades) == ("no_trobat", None)
    assert "No s'ha trobat res" in result.missatge


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.sampled_from("\"'*^:(){}+-, NEAROT") | st.characters()))
def test_any_text_is_a_query(text):
    assert 1 <= len(sources(f"{text} contrasenya")) <= MAX_FRAGMENTS


def test_edits_and_new_pages_are_seen_at_once(tmp_path):
    wiki = shutil.copytree(WIKI, tmp_path / "la meva còpia")
    assert "fins a 50 " in cercar_documentacio("límit", wiki=wiki)[0]["text"]
    page = wiki / "plans.md"
    page.write_text(page.read_text("utf-8").replace("a 50 ", "a 60 "), "utf-8")
    (wiki / "cuina.md").write_text("La paella es fa dijous.", "utf-8")
    assert "fins a 60 " in cercar_documentacio("límit", wiki=wiki)[0]["text"]
    assert sources("paella", wiki=wiki) == ["cuina.md › cuina"]


def test_a_page_saved_on_windows_or_a_mac_reads_the_same(tmp_path):
    text = unicodedata.normalize("NFD", (WIKI / "plans.md").read_text("utf-8"))
    text = text.replace(" ", "\N{NO-BREAK SPACE}")
    (tmp_path / "plans.md").write_text(text, "utf-8-sig", newline="\r\n")
    (tmp_path / "._plans.md").write_bytes(b"\x00\x05\x16\x07\xff")
    assert cercar_documentacio("límit", wiki=tmp_path) == cercar_documentacio("límit")


def test_a_page_in_another_encoding_is_named(tmp_path):
    (tmp_path / "plans.md").write_text("## Límit\nCap.", "cp1252")
    result = guarded_search("límit", tmp_path)
    assert result.estat == "no_disponible"
    assert "plans.md amb codificació UTF-8" in result.missatge
