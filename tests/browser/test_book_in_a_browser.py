import re
import subprocess
import sys

import pytest
from browsing import tab
from playwright.sync_api import expect

PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    out = tmp_path_factory.mktemp("book") / "el llibre d'ús"
    subprocess.run([sys.executable, "-m", "docubot", "book", "--out", out], check=True)
    return out


@pytest.fixture
def page(browser):
    """A phone's page, on which no script may fail."""
    errors = []
    with tab(browser, viewport=PHONE, color_scheme="dark") as page:
        page.on("pageerror", lambda error: errors.append(error.message))
        yield page
    assert errors == []


def search(page, site, query):
    """Returns the excerpts that are found."""
    page.goto((site / "search.html").as_uri())
    page.locator("#query").fill(query)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page.locator(".hit p").all_text_contents()


@pytest.mark.parametrize(
    ("word", "spellings"),
    [
        ("injecció", ["injeccio", "INJECCIO", "injeccio\u0301"]),
        ("validació", ["validacio", "validaciò"]),
        ("esquema", ["l'esquema", "l’esquema", "d'esquema"]),
        ("cel·la", ["cella", "ceŀla"]),
    ],
)
def test_accents_and_apostrophes_do_not_matter(page, site, word, spellings):
    excerpts = search(page, site, word)
    assert any(word in excerpt for excerpt in excerpts)
    marked = {mark.lower() for mark in page.locator(".hit mark").all_text_contents()}
    assert [mark for mark in marked if word[:3] not in mark.replace("à", "a")] == []
    for spelling in spellings:
        assert search(page, site, spelling) == excerpts, spelling


@pytest.mark.parametrize(
    ("query", "title"),
    [("descripcions", "02 ·"), ("idempotencia", "08 ·"), ("tool_choice", "05 ·")],
)
def test_the_lesson_on_a_subject_is_among_the_first(page, site, query, title):
    search(page, site, query)
    assert title in " ".join(page.locator("#search-results h2").all_text_contents()[:3])


@pytest.mark.parametrize(("query", "form"), [("eina", "eines"), ("validacio", "validar")])
def test_a_word_finds_its_other_forms(page, site, query, form):
    search(page, site, query)
    assert form in page.locator(".hit mark").all_text_contents()


@pytest.mark.parametrize(
    ("query", "message"),
    [("l'", "Escriu una"), ("<zzzz qqqq>", "cap passatge"), ("esquema zzzz", "totes les paraules")],
)
def test_a_search_that_falls_short_says_so(page, site, query, message):
    search(page, site, query)
    expect(page.get_by_role("status")).to_contain_text(message)


@pytest.mark.parametrize("query", ["injeccio", "tool_use_id"])  # in prose; in code and folds
def test_a_hit_opens_with_its_word_in_view(page, site, query):
    search(page, site, query)
    links = page.locator(".hit a").evaluate_all("links => links.map(link => link.href)")
    assert links
    for link in links[:: len(links) // 6 + 1]:
        page.goto("about:blank")
        page.goto(link)
        expect(page.locator("article mark")).to_be_in_viewport()


def test_the_search_box_of_a_lesson_leads_to_the_hits(page, site):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(next(site.glob("notebooks/01_*.html")).as_uri())
    page.get_by_placeholder("Cerca").fill("idempotencia")
    page.keyboard.press("Enter")
    page.locator(".hit a").first.click()
    expect(page.locator("article mark")).to_have_text(re.compile("idempot", re.IGNORECASE))


def test_what_is_cut_says_so_until_it_fits(page, site):
    page.goto(next(site.glob("notebooks/03_*.html")).as_uri())
    diagram = page.locator("article p:has(> img)").first
    expect(diagram).to_have_class("cut")
    assert "llisca" in diagram.evaluate("frame => getComputedStyle(frame, '::before').content")
    page.set_viewport_size({"width": 1280, "height": 800})
    expect(diagram).not_to_have_class("cut")


def test_a_hint_unfolds_and_the_link_to_the_lesson_works(browser, site):
    with tab(browser) as page:
        page.goto(next(site.glob("exercises/01_*.html")).as_uri())
        hint = page.locator("article details").first
        expect(hint.locator("p").first).to_be_hidden()
        hint.locator("summary").click()
        expect(hint.locator("p").first).to_be_visible()
        page.locator("article").get_by_role("link", name="03 ·").first.click()
        expect(page.locator("article h1")).to_contain_text("03 ·")


def test_every_page_fits_a_phone_and_loads_its_images(page, site):
    for path in sorted(site.rglob("*.html")):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)"), path
        # Any narrower, and a diagram's labels are under 11 pixels tall.
        assert page.evaluate("[...document.images].every(image => image.width >= 560)"), path
        page.wait_for_function(
            """[...document.querySelectorAll('article :is(img, table)')].every(
                item => item.getBoundingClientRect().right <= innerWidth
                    || !item.checkVisibility() || item.closest('.cut'))"""
        )
