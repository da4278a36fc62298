from docubot import crear_client
from docubot.eines import EINA_CONSULTAR_PROJECTE
from docubot.guio import crida, fallada, torn
from docubot.views.widgets.description_lab import DescriptionLab

NEEDED = {"com va Atlas?": True, "bon dia!": False}


def obedient(request):
    always = "sempre" in request["tools"][0]["description"]
    about_atlas = "Atlas" in request["messages"][0]["content"]
    return crida("consultar_projecte", nom="Atlas") if always or about_atlas else "Hola."


def lab(script=(obedient,) * 20, record=None):
    client = crear_client(guio=script, registre=record)
    return DescriptionLab(client, EINA_CONSULTAR_PROJECTE, NEEDED)


def test_only_a_click_sends_and_never_the_same_request_twice():
    record = []
    panel = lab(record=record)
    panel.description.value = "Fes-la servir sempre."
    assert record == []
    panel.try_it.click()
    panel.try_it.click()
    assert len(record) == 4
    assert panel.text.splitlines()[:3] == [
        "Encerts: 1 de 2 (amb l'original, 2). Preguntes que canvien de ruta: 1.",
        "com va Atlas?: ✓ crida → ✓ crida",
        "bon dia!: ✓ no crida → ✗ innecessària",
    ]
    assert "no és Claude" in panel.results.value


def test_going_back_to_the_original_drops_the_table_and_sends_nothing(button):
    record = []
    panel = lab(record=record)
    panel.description.value = "Fes-la servir sempre."
    panel.try_it.click()
    button(panel, "Torna a l'original").click()
    assert panel.description.value == EINA_CONSULTAR_PROJECTE["description"]
    assert ("<table" in panel.results.value, len(record)) == (False, 4)


def test_ones_own_questions_are_routed_as_text_and_not_marked():
    panel = lab()
    panel.own_questions.value = "\n<script>Atlas</script>\nbon dia!"
    panel.try_it.click()
    assert "Encerts: 2 de 2" in panel.text
    assert "<script>Atlas</script>: crida → crida" in panel.text
    assert "<script" not in panel.results.value


def test_a_failure_shows_in_the_widget_and_the_next_click_goes_on():
    cut_off = torn("Ara", stop_reason="max_tokens")
    panel = lab([fallada(529)] * 3 + [cut_off, obedient, obedient])
    panel.try_it.click()
    assert "error 529" in panel.notice.value
    panel.try_it.click()
    assert "tallat" in panel.notice.value
    panel.try_it.click()
    assert (panel.notice.value, "Encerts: 2 de 2" in panel.text) == ("", True)


def test_too_many_questions_are_refused_before_any_request():
    record = []
    panel = lab(record=record)
    panel.own_questions.value = "\n".join(map(str, range(51)))
    panel.try_it.click()
    assert (record, "massa preguntes" in panel.notice.value) == ([], True)
