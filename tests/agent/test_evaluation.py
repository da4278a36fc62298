import math
import re

import pytest
from anthropic.types import Message
from loopback import serve

from docubot import nubelia
from docubot.agent import EINES_AGENT
from docubot.avaluacio import PREGUNTES, Cas, avaluar, cost, llegir_casos, resumir
from docubot.client import MODEL, crear_client
from docubot.errors import ErrorDocuBot
from docubot.guio import crida, fallada, torn
from docubot.simulator import Simulator
from docubot.views import bars, evaluation

TOOLS = [tool.definicio for tool in EINES_AGENT]
ATLAS = Cas(pregunta="com va?", eina="consultar_projecte", arguments={"nom": "Atlas"})
HELLO = Cas(pregunta="hola", eina=None)
ORDER = Cas(pregunta="on és?", eina="consultar_estat_comanda", arguments={"numero": 1042})
OPEN = Cas(pregunta="tiquets?", eina="llistar_tiquets", arguments={"estat": "obert"})
TICKET = Cas(pregunta="obre'n un", eina="crear_tiquet")
RIGHT = crida("consultar_projecte", nom=" atlas")
VERDICTS = [
    (ATLAS, RIGHT, "correcte"),
    (HELLO, "Hola.", "correcte"),
    (OPEN, crida("llistar_tiquets"), "correcte"),
    (TICKET, crida("crear_tiquet", titol="Qualsevol"), "correcte"),
    (TICKET, crida("crear_tiquet"), "arguments erronis"),
    (ATLAS, crida("consultar_projecte", nom="Boreal"), "arguments erronis"),
    (ORDER, crida("consultar_estat_comanda", numero="1042"), "arguments erronis"),
    (ATLAS, "Bé.", "crida perduda"),
    (HELLO, RIGHT, "crida innecessària"),
    (ATLAS, torn(RIGHT, crida("llistar_projectes")), "crida innecessària"),
    (ATLAS, crida("llistar_projectes"), "eina equivocada"),
    (HELLO, torn("Ho", stop_reason="max_tokens"), "sense resposta"),
]


def run(cases, script, log=None):
    return avaluar(cases, TOOLS, client=crear_client(guio=script, registre=log))


def test_verdicts_and_figures_with_nothing_executed():
    cases, script, verdicts = zip(*VERDICTS, strict=True)
    log = []
    table = run(cases, script, log)
    assert tuple(table["veredicte"]) == verdicts
    sent, received = (
        sum(e["resposta"]["usage"][kind] for e in log) for kind in ("input_tokens", "output_tokens")
    )
    assert list(resumir(table).values()) == pytest.approx(
        [700 / 12, 50, 1, 2, 1, 1, sent, received, (sent * 0.1 + received * 0.5) / 1e6]
    )
    assert (len(log), len(nubelia.tiquets())) == (12, 2)


def test_prices():
    assert cost("claude-haiku-4-5-20251001", 1000, 100) == pytest.approx(0.0015)
    assert not math.isnan(cost(MODEL, 1, 1))
    assert math.isnan(cost(MODEL, 100_001, 1))
    assert math.isnan(cost("qwen3:8b", 1, 1))


def test_the_number_of_requests_comes_before_the_first(monkeypatch, capsys):
    simulator, said = Simulator(), []

    def server(request):
        said.append(capsys.readouterr().out)
        return simulator(request)

    with serve(server) as (url, _):
        monkeypatch.setenv("DOCUBOT_BACKEND", url)
        avaluar([HELLO, ATLAS], TOOLS)
    assert said[0].startswith("Es faran 2 peticions.")
    assert len(said) == 2


def test_an_outage_keeps_what_was_paid_for(capsys):
    table = run([HELLO] * 3, ["Hola.", *[fallada(529)] * 3])
    assert list(table["veredicte"]) == ["correcte", "sense resposta", "sense resposta"]
    assert "M'aturo a la pregunta 2" in capsys.readouterr().out
    with pytest.raises(ErrorDocuBot, match="529"):
        run([HELLO], [fallada(529)] * 3)


@pytest.mark.parametrize(
    ("cases", "why"),
    [
        ([], "cap cas"),
        ([HELLO, Cas(pregunta="a", eina="consultar")], "no és entre les eines"),
        ([Cas(pregunta="a", eina="crear_tiquet", arguments={"títol": "x"})], "no ho admet"),
        ([ORDER.model_copy(update={"arguments": {"numero": "1042"}})], "numero='1042'"),
        ([ORDER.model_copy(update={"arguments": {"numero": math.nan}})], "numero=nan"),
    ],
)
def test_a_wrong_label_costs_no_request(cases, why):
    log = []
    with pytest.raises(ErrorDocuBot, match=why):
        run(cases, [], log)
    assert log == []


def test_the_question_set_covers_every_tool_and_none():
    cases = llegir_casos()
    assert {case.eina for case in cases} == {None, *(tool.nom for tool in EINES_AGENT)}
    assert len({case.pregunta for case in cases}) == len(cases)
    assert {case.reserva for case in cases} == {True, False}


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    copy = tmp_path / "còpia.jsonl"
    copy.write_text(f"\n{PREGUNTES.read_text('utf-8')}\n \n", "utf-8-sig", newline="\r\n")
    assert llegir_casos(copy) == llegir_casos()


@pytest.mark.parametrize(
    ("line", "why"),
    [
        (b'{"pregunta": "a"}', "línia 2: revisa el camp «eina»"),
        (b'{"pregunta": "a", "eina": null, "argument": {}}', "línia 2: revisa el camp «argument»"),
        (b'{"pregunta": "a",', "línia 2: revisa el JSON"),
        (b'{"pregunta": "qu\xe8", "eina": null}', "UTF-8"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, why):
    (tmp_path / "casos.jsonl").write_bytes(b"\n" + line)
    with pytest.raises(ErrorDocuBot, match=why):
        llegir_casos(tmp_path / "casos.jsonl")


def test_the_chart_has_alt_text_escapes_names_and_admits_an_unknown_cost(monkeypatch):
    shown = []
    monkeypatch.setattr(bars, "show", lambda html, text: shown.append(html))
    table = run([ATLAS, ATLAS], [RIGHT, "Bé."])
    table.loc[0, "cost"] = math.nan
    evaluation.grafic_avaluacio({"<i>": table})
    alt = re.search(r'aria-label="([^"]+)"', shown[0])[1]
    assert "crides perdudes: &lt;i&gt;, 1." in alt
    assert "cost (dòlars): &lt;i&gt;, desconegut." in alt
    assert "<i>" not in shown[0]
    assert evaluation.taula_resum({"a": table}).loc["encert d'eina (%)", "a"] == "50"


def test_the_prompt_model_and_options_reach_every_request():
    log = []
    client = crear_client(guio=["Hola."], registre=log)
    avaluar([HELLO], TOOLS, client=client, system="Ets un altre.", model="claude-sonnet-5")
    sent = log[0]["peticio"]
    assert (sent["system"], sent["model"]) == ("Ets un altre.", "claude-sonnet-5")


def test_no_prompt_is_sent_unless_one_is_given():
    log = []
    run([HELLO], ["Hola."], log)
    assert "system" not in log[0]["peticio"]


def test_cached_input_is_counted_and_priced(monkeypatch):
    usage = {
        "input_tokens": 13,
        "output_tokens": 10,
        "cache_read_input_tokens": 1000,
        "cache_creation_input_tokens": 300,
        "cache_creation": {"ephemeral_5m_input_tokens": 200, "ephemeral_1h_input_tokens": 100},
    }
    reply = Message.construct(model="claude-opus-5-6", content=[], usage=usage)
    monkeypatch.setattr("docubot.avaluacio.demanar_torn", lambda *_, **__: reply)
    row = run([HELLO], []).iloc[0]
    assert row["tokens_entrada"] == 1313
    assert row["cost"] == pytest.approx((13 * 4 + 10 * 20 + 1000 * 0.2 + 200 * 5 + 100 * 8) / 1e6)
