import json
from typing import get_args

import pytest
from anthropic.types import StopReason

from docubot import crear_client, respondre_amb_eina
from docubot.eines import EINES
from docubot.errors import ErrorDocuBot
from docubot.flux import AVISOS, ERROR_INTERN, MAX_PAUSES, demanar_resposta, demanar_torn
from docubot.guio import crida, fallada, pensament, torn
from docubot.prompts import PROU_EINES

ATLAS = crida("consultar_projecte", nom="Atlas")


def play(*script, **options):
    exchanges = []
    client = crear_client(guio=script, registre=exchanges)
    return respondre_amb_eina("com va?", client=client, **options), exchanges


def results(exchanges):
    return exchanges[-1]["peticio"]["messages"][-1]["content"][:-1]


def test_a_direct_answer_takes_one_request():
    answer, exchanges = play(torn(pensament(), "Bon ", "dia"))
    assert (answer, len(exchanges)) == ("Bon dia", 1)


def test_every_call_is_answered_after_the_whole_turn():
    safir = crida("consultar_projecte", nom="Safir")
    answer, (first, second) = play(torn(pensament(), "Ho miro.", ATLAS, safir), "Fet")
    _, replayed, (found, missing, ask) = (m["content"] for m in second["peticio"]["messages"])
    assert answer == "Fet"
    assert [block["type"] for block in replayed] == ["thinking", "text", "tool_use", "tool_use"]
    assert [found["tool_use_id"], missing["tool_use_id"]] == [b["id"] for b in replayed[2:]]
    assert found["content"].startswith('{"nom":"Atlas","estat":"actiu"')
    assert "is_error" not in found
    assert missing["is_error"]
    assert missing["content"] == (
        "No existeix cap projecte anomenat 'Safir'. Projectes disponibles: Atlas, Boreal, Cierzo."
    )
    assert ask == {"type": "text", "text": PROU_EINES}
    assert second["peticio"]["tool_choice"] == {"type": "none"}
    assert second["peticio"]["tools"] == first["peticio"]["tools"]


def test_it_takes_one_step_only():
    ran = []
    answer, _ = play(ATLAS, ATLAS, executar=lambda *call: ran.append(call))
    assert (answer, len(ran)) == (AVISOS["tool_use"], 1)


@pytest.mark.parametrize("reason", sorted(set(get_args(StopReason)) - {"tool_use", "end_turn"}))
def test_no_other_stop_reason_runs_a_call(reason):
    ran = []
    answer, _ = play(torn("Text", ATLAS, stop_reason=reason), executar=lambda *c: ran.append(c))
    assert ran == []
    assert answer == ("Text" if reason == "stop_sequence" else AVISOS[reason])


def test_a_whole_call_that_ends_its_turn_runs_once_as_on_vllm():
    ran, call = [], torn(ATLAS, stop_reason="end_turn")
    answer, _ = play(call, call, executar=lambda *c: ran.append(c))
    assert (answer, len(ran)) == (AVISOS["tool_use"], 1)


def test_a_model_that_is_silent_under_a_bare_none_is_asked_for_the_answer(monkeypatch):
    monkeypatch.setenv("DOCUBOT_VARIANT", "silent")
    client, messages = crear_client(guio=[ATLAS]), []
    assert "57" in respondre_amb_eina("com va Atlas?", client=client, messages=messages)
    bare = [*messages[:2], {"role": "user", "content": messages[2]["content"][:-1]}]
    reply = demanar_torn(client, bare, EINES, tool_choice={"type": "none"})
    assert (reply.content, reply.stop_reason) == ([], "end_turn")


def test_the_answer_is_asked_for_once_however_often_it_is_retried():
    client, messages = crear_client(guio=[ATLAS, fallada(400), "Fet"]), []
    with pytest.raises(ErrorDocuBot):
        respondre_amb_eina("com va Atlas?", client=client, messages=messages)
    demanar_resposta(client, messages, EINES)
    assert [block["type"] for block in messages[2]["content"]] == ["tool_result", "text"]


def test_a_pause_is_resumed_but_not_for_ever():
    pause = torn("Un moment. ", stop_reason="pause_turn")
    assert play(pause, "Fet")[0] == "Un moment. Fet"
    answer, exchanges = play(*[pause] * 20)
    assert (answer, len(exchanges)) == (AVISOS["pause_turn"], 1 + MAX_PAUSES)


def test_an_empty_reply_is_said():
    assert "no ha respost" in play(ATLAS, torn(stop_reason="end_turn"))[0]


@pytest.mark.parametrize("outcome", [OSError("password=s3cr3t"), {"s3cr3t"}])
def test_an_unexpected_failure_is_logged_and_not_sent(outcome, caplog):
    def execute(*_):
        if isinstance(outcome, Exception):
            raise outcome
        return outcome  # not JSON

    _, exchanges = play(ATLAS, "Fet", executar=execute)
    assert [(r["content"], r["is_error"]) for r in results(exchanges)] == [(ERROR_INTERN, True)]
    assert "s3cr3t" not in json.dumps(exchanges)
    assert "consultar_projecte ha fallat" in caplog.text


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (crida("esborrar_tot"), "cap eina anomenada 'esborrar_tot'"),
        (crida("consultar_projecte"), "Cal el nom"),
        (crida("consultar_projecte", nom=7), "Cal el nom"),
        (crida("consultar_projecte", nom="x" * 500), "Cal el nom"),
        (crida("consultar_projecte", nom="Migjorn", client=2), "No existeix cap projecte"),
    ],
)
def test_a_bad_call_gets_a_useful_error(call, cause):
    (result,) = results(play(call, "Fet")[1])
    assert result["is_error"]
    assert cause in result["content"]


@pytest.mark.parametrize(
    "first",
    [[ATLAS, ATLAS], [torn(ATLAS, stop_reason="max_tokens")], [torn(stop_reason="refusal")]],
)
def test_a_conversation_goes_on_after_a_turn_that_went_wrong(first):
    client, messages = crear_client(guio=[*first, "Fet"]), []
    respondre_amb_eina("com va Atlas?", client=client, messages=messages)
    assert respondre_amb_eina("i Boreal?", client=client, messages=messages) == "Fet"


def test_an_empty_question_is_refused():
    with pytest.raises(ErrorDocuBot, match="buida"):
        respondre_amb_eina("  ")
