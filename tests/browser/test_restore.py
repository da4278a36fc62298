from browsing import Notebook, jupyterlab, tab
from playwright.sync_api import expect

from docubot.cli import main

EXERCISE = "exercises/01_llistar_projectes.ipynb"
OPEN = "async path => { await jupyterapp.commands.execute('docmanager:open', {path}) }"


def test_a_notebook_that_no_longer_opens_is_restored_from_the_first_one(browser, tmp_path):
    course = tmp_path / "curs"
    main(["init", str(course)])
    original = (course / EXERCISE).read_bytes()
    (course / EXERCISE).write_bytes(broken := original[:900])
    with jupyterlab(course, tmp_path / "home") as address, tab(browser) as page:
        page.goto(address)
        welcome = Notebook(page, "00_comenca_aqui.ipynb")
        assert welcome.run_all() == []
        assert (course / EXERCISE).read_bytes() == broken
        widget = welcome.cell("restaurar()").locator(".docubot-widget")
        widget.get_by_role("combobox").select_option(EXERCISE)
        widget.get_by_role("button", name="Recupera l'original").click()
        expect(widget).to_contain_text("torna a ser l'original")
        welcome.close()
    assert (course / EXERCISE).read_bytes() == original
    assert [path.read_bytes() for path in course.glob("anteriors/*/*")] == [broken]


def test_an_open_notebook_is_not_restored_until_its_tab_is_closed(browser, tmp_path):
    course = tmp_path / "curs"
    main(["init", str(course)])
    original = (course / EXERCISE).read_bytes()
    with jupyterlab(course, tmp_path / "home") as address, tab(browser) as page:
        page.goto(address)
        welcome = Notebook(page, "00_comenca_aqui.ipynb")
        assert welcome.run_all() == []
        page.evaluate(OPEN, EXERCISE)
        exercise = Notebook(page, EXERCISE)
        page.evaluate(f"window.exercise = {exercise.CURRENT}; null")
        page.evaluate("exercise.model.cells.get(0).sharedModel.setSource('unsaved work')")
        page.evaluate(OPEN, "notebooks/00_comenca_aqui.ipynb")
        widget = welcome.cell("restaurar()").locator(".docubot-widget")
        widget.get_by_role("combobox").select_option(EXERCISE)
        button = widget.get_by_role("button", name="Recupera l'original")
        button.click()
        expect(widget).to_contain_text("tanca'n la pestanya")

        page.evaluate("exercise.context.save().then(() => exercise.close())")
        page.wait_for_function("exercise.isDisposed")
        page.wait_for_timeout(500)  # for the server to see its connection end
        button.click()
        expect(widget).to_contain_text("torna a ser l'original")
        welcome.close()
    assert (course / EXERCISE).read_bytes() == original
    [kept] = course.glob("anteriors/*/*")
    assert b"unsaved work" in kept.read_bytes()
