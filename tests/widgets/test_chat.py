import re

from docubot import crear_client, nubelia
from docubot.guio import crida, fallada, torn
from docubot.views.widgets.chat import Chat


def change_to(quantity):
    return crida("modificar_comanda", numero=1042, quantitat=quantity)


def chat(*script, question="fes-ho"):
    panel = Chat(crear_client(guio=script))
    panel.question.value = question
    return panel


def quantity():
    return nubelia.obtenir_comanda(1042)["quantitat"]


def test_a_double_click_approves_one_action_and_not_the_next(button):
    before = quantity()
    panel = chat(torn(change_to(1), change_to(2)), "Fet.")
    panel.send.click()
    assert quantity() == before
    approve = button(panel, "Aprova")
    approve.click()
    approve.click()
    button(panel, "Rebutja").click()
    assert (quantity(), button(panel, "Aprova"), panel.notice.value) == (1, None, "")
    assert [re.split(" modificar| Canviar", line)[0] for line in panel.conversation.text] == [
        "Tu: fes-ho",
        "Tu: [Aprova]",
        "  ✓ completat",
        "Tu: [Rebutja]",
        "  ✗ no_autoritzat",
        "DocuBot: Fet.",
    ]


def test_a_new_conversation_drops_the_pending_action(button):
    before = quantity()
    panel = chat(change_to(1))
    panel.send.click()
    approve = button(panel, "Aprova")
    button(panel, "Conversa nova").click()
    approve.click()
    assert (quantity(), panel.conversation.text) == (before, [])


def test_a_fault_reaches_the_chat_and_no_other_cell():
    panel = chat(crida("consultar_projecte", nom="Atlas"), "No ho sé.")
    panel.faults["caigut"].value = True
    panel.send.click()
    assert "✗ no_disponible" in panel.log.value
    assert nubelia.avaries_actives() == []


def test_a_lost_reply_is_shown_as_neither_done_nor_failed():
    panel = chat(crida("crear_tiquet", titol="No puc entrar"), "No ho sé.")
    panel.faults["resposta_perduda"].value = True
    panel.send.click()
    assert "? desconegut" in panel.log.value


def test_a_server_failure_is_explained_and_keeps_the_question():
    panel = chat(*[fallada(529)] * 3)
    panel.send.click()
    assert "error 529" in panel.notice.value
    assert panel.question.value == "fes-ho"


def test_a_failure_after_a_write_does_not_invite_repeating_it():
    panel = chat(crida("crear_tiquet", titol="No puc entrar"), *[fallada(529)] * 3)
    panel.send.click()
    assert "crear_tiquet" in panel.notice.value
    assert panel.question.value == ""


def test_an_empty_question_is_not_sent():
    panel = chat(question="  ")
    panel.send.click()
    assert (panel.conversation.text, "Escriu una pregunta" in panel.notice.value) == ([], True)


def test_what_anyone_writes_stays_text():
    tag = "<img src=x>"
    panel = chat(crida("crear_tiquet", titol=tag), tag, question=tag)
    panel.send.click()
    assert panel.log.value.count("&lt;img") == 4
    assert "<img" not in panel.log.value + panel.messages.value


def test_an_answers_backticks_become_code_and_its_html_stays_text():
    panel = chat("Fet: `crear_tiquet` i `<b>`.")
    panel.send.click()
    assert "Fet: <code>crear_tiquet</code> i <code>&lt;b&gt;</code>." in panel.log.value
