import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from docubot.classroom import book, material
from docubot.classroom.book.sources import write_sources
from docubot.cli import main
from docubot.errors import ErrorDocuBot

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(
    p for f in ("notebooks", "exercises", "solutions") for p in ROOT.glob(f"{f}/*.ipynb")
)


def cells_for_readers(path):
    cells = nbformat.read(path, as_version=4).cells
    return [cell for cell in cells if "remove-cell" not in cell.metadata.get("tags", [])]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    out = tmp_path_factory.mktemp("book") / "el llibre d'ús"
    command = [sys.executable, "-m", "docubot", "book", "--out", out, "--solucions"]
    built = subprocess.run(command, capture_output=True, encoding="utf-8")
    besides_progress = re.sub(r"Construint el llibre .*?\]", "", built.stderr).strip()
    assert (built.returncode, besides_progress) == (0, "")  # Sphinx warns there of any broken link
    assert "100 %" in built.stderr
    return out


@pytest.fixture(scope="module")
def pages(site):
    return {p: BeautifulSoup(p.read_text("utf-8"), "html.parser") for p in site.rglob("*.html")}


def test_every_notebook_keeps_its_outputs_diagrams_and_folded_answers(site, pages):
    for path in NOTEBOOKS:
        cells = cells_for_readers(path)
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        article = pages[site / path.relative_to(ROOT).with_suffix(".html")].article
        found = [
            len(article.select(".cell_output")),
            len(article.select("details:not([open]):not(.cell_output *)")),
            len(article.select("img:not(.cell_output *)")),
        ]
        outputs = sum(bool(cell.get("outputs")) for cell in cells)
        assert found == [outputs, prose.count("<details>"), prose.count("![")], path.name


def test_every_picture_is_described_in_words(pages):
    pictures = [tag for page in pages.values() for tag in page.select("article img, [role=img]")]
    labels = [tag.get("alt") or tag.get("aria-label") or "" for tag in pictures]
    assert {tag.name for tag in pictures} == {"img", "div"}
    assert [label for label in labels if len(label.split()) < 5] == []  # Sphinx's own is a path


def test_printed_text_stays_in_its_place_among_the_other_outputs(site, pages):
    for path in NOTEBOOKS:
        cells = cells_for_readers(path)
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        page = pages[site / path.relative_to(ROOT).with_suffix(".html")]
        shown = [
            block.get_text().strip() for block in page.select(".output.stream, .output.stderr")
        ]
        assert shown == [o.text.strip() for o in outputs if o.output_type == "stream"], path.name


def test_links_resolve_and_only_links_point_to_the_network(pages):
    for path, page in pages.items():
        for tag in page.select("[href], [src]"):
            url = urlsplit(tag.get("href") or tag.get("src") or "")
            if url.scheme or url.netloc:
                assert tag.name == "a", (path.name, tag)
            else:
                assert (path.parent / unquote(url.path)).exists(), (path.name, tag)


def test_navigation_goes_by_parts_with_each_exercise_after_its_lesson(site, pages):
    sections = {
        caption.get_text(): [link["href"] for link in caption.find_next("ul").select("a")]
        for caption in pages[site / "index.html"].select(".sidebar-tree .caption")
    }
    names = [name[:6] for name in sections]
    assert (names[:3], names[-1]) == (["Part 1", "Part 2", "Part 3"], "Soluci")
    starts = [
        [re.sub(r"\w+/(\d\d).*", link[0] + r"\1", link) for link in s] for s in sections.values()
    ]
    assert " ".join(starts[0]) == "n01 n02 n03 e01 n04 e02 n05 e03 n06 e04"
    assert [starts[1][0], starts[2][0]] == ["n07", "n11"]


def test_new_lessons_and_exercises_find_their_part(tmp_path, monkeypatch):
    openings = {
        "notebooks/13_a": "# 13",
        "notebooks/14_b": "# 14",
        "notebooks/16_c": "# 16",
        "exercises/11_d": "# Exercici 11\n\nDesprés de la [14](../notebooks/14_b.ipynb).",
    }
    for name, opening in openings.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(opening)])
        nbformat.write(notebook, tmp_path / f"{name}.ipynb")
    monkeypatch.setattr(material, "PACKAGE", tmp_path / "docubot")
    write_sources(tmp_path / "sources", material.course_files())
    part_4 = (tmp_path / "sources/index.md").read_text("utf-8").split("De l'aula a producció")[1]
    assert part_4.split() == ["notebooks/14_b", "exercises/11_d", "notebooks/16_c", "```"]


def test_a_lesson_has_one_link_to_what_comes_next(site, pages):
    for path in site.glob("notebooks/*.html"):
        assert pages[path].select_one(".main").get_text().count("Següent") == 1, path.name
    link = pages[next(site.glob("notebooks/03_*.html"))].select_one("a.next-page")
    assert link["href"].startswith("../exercises/01_")


def test_the_first_page_asks_nothing_that_a_reader_cannot_do(site, pages):
    text = pages[next(site.glob("notebooks/00_*.html"))].article.get_text()
    assert "Part 1" in text
    assert re.findall(r"Maj \+ Retorn|\d+ de \d+ punts|Restart Kernel", text) == []


def test_no_lesson_tells_a_reader_to_press_keys(site, pages):
    lessons = list(site.glob("notebooks/*.html"))
    assert len(lessons) > 16
    assert [path.name for path in lessons if "Maj + Retorn" in pages[path].get_text()] == []


def test_the_interface_is_in_catalan(site):
    page = next(site.glob("notebooks/03_*.html")).read_text("utf-8")
    assert '<html class="no-js" lang="ca"' in page
    theme = re.sub(r"<article.*</article>", "", page, flags=re.DOTALL)
    assert re.findall(r"Skip to|Back to|On this|Made with|Toggle |>(?:Next|Previous)<", theme) == []
    assert all(word in page for word in ("Següent", "Anterior", "En aquesta pàgina", "Cerca"))


def test_solutions_are_left_out_unless_asked_for(tmp_path, monkeypatch):
    def only_the_sources(scratch, names, folders):
        write_sources(scratch, names)
        return scratch

    monkeypatch.setattr(book, "_build_site", only_the_sources)
    assert main(["book", "--out", str(tmp_path)]) == 0
    assert {path.parent.name for path in tmp_path.rglob("*.ipynb")} == {"notebooks", "exercises"}


def test_a_missing_extra_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "myst_nb", None)
    assert main(["book", "--out", str(tmp_path / "llibre")]) == 2
    assert "pip install" in capsys.readouterr().err
    assert not (tmp_path / "llibre").exists()


@pytest.mark.parametrize("content", ["", '{"cells": [', "{}", "[]"])
def test_a_damaged_notebook_is_named(content, tmp_path, monkeypatch):
    for folder in material.FOR_STUDENTS:
        (tmp_path / folder).mkdir()
    (tmp_path / "notebooks/01_a.ipynb").write_text(content, "utf-8")
    monkeypatch.setattr(material, "PACKAGE", tmp_path / "docubot")
    with pytest.raises(ErrorDocuBot, match="01_a.ipynb"):
        write_sources(tmp_path / "sources", material.course_files())


def test_the_link_to_the_next_lesson_goes_even_with_a_cell_added_below_it(tmp_path, monkeypatch):
    for folder in material.FOR_STUDENTS:
        (tmp_path / folder).mkdir()
    lesson = nbformat.read(ROOT / (name := "notebooks/05_tool_choice.ipynb"), as_version=4)
    assert "**Següent:**" in lesson.cells[-1].source
    lesson.cells.append(nbformat.v4.new_code_cell())
    nbformat.write(lesson, tmp_path / name)
    monkeypatch.setattr(material, "PACKAGE", tmp_path / "docubot")
    write_sources(tmp_path / "sources", material.course_files())
    assert "**Següent:**" not in (tmp_path / "sources" / name).read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "said"), [("1 / 0", "ZeroDivisionError"), ("import os; os._exit(1)", "died")]
)
def test_a_lesson_that_fails_in_an_edition_is_named(code, said, tmp_path):
    lesson = tmp_path / "01_a.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), lesson)
    script = (
        "import pathlib, sys; from docubot.classroom.book import outputs; "
        "outputs.PRELOADED.clear(); outputs.run_notebooks([pathlib.Path(sys.argv[1])], print)"
    )
    done = subprocess.run([sys.executable, "-c", script, lesson], capture_output=True, timeout=120)
    assert re.search(f"ErrorDocuBot: .*01_a.ipynb.*{said}", done.stderr.decode(), re.DOTALL)
