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


@pytest.mark.parametrize(
    ("query", "title"),
    [("descripcions", "02 ·"), ("idempotencia", "08 ·"), ("llistar_projectes", "Exercici 01")],
)
def test_search_works_from_a_file_and_forgives_plurals_and_accents(browser, site, query, title):
    with tab(browser) as page:
        page.goto((site / "index.html").as_uri())
        page.get_by_placeholder("Cerca").fill(query)
        page.keyboard.press("Enter")
        page.locator("#search-results").get_by_role("link", name=title).first.click()
        expect(page.locator("article h1")).to_contain_text(title)


def test_a_hint_unfolds_and_the_link_to_the_lesson_works(browser, site):
    with tab(browser) as page:
        page.goto(next(site.glob("exercises/01_*.html")).as_uri())
        hint = page.locator("article details").first
        expect(hint.locator("p").first).to_be_hidden()
        hint.locator("summary").click()
        expect(hint.locator("p").first).to_be_visible()
        page.locator("article").get_by_role("link", name="03 ·").first.click()
        expect(page.locator("article h1")).to_contain_text("03 ·")


def test_every_page_fits_a_phone_and_loads_its_images(browser, site):
    with tab(browser, viewport=PHONE, color_scheme="dark") as page:
        for path in sorted(site.rglob("*.html")):
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], path
            assert page.evaluate("[...document.images].every(image => image.naturalWidth)"), path
            # Any narrower, and a diagram's labels are under 11 pixels tall.
            assert page.evaluate("[...document.images].every(image => image.width >= 560)"), path
