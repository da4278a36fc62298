import json
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from guarda.bank import Bank

from docubot.guarda import NoValid


def test_format_1(tmp_path):
    bank = Bank(audit=tmp_path / "registre d'àudit.jsonl")
    bank.propose({"euros": 0, "my name is Ann": 1}, id_crida="t")
    assert json.loads(bank.guard.auditoria.fitxer.read_text("utf-8")) | {"crida": ""} == {
        "format": 1,
        "moment": "2027-03-01T09:00:00.000+00:00",
        "sessio": bank.session.id,
        "crida": "",
        "eina": "pay",
        "versio": 1,
        "usuari": "ann",
        "motiu": "xat",
        "estat": "no_valid",
        "etapa": "forma",
        "error": "greater_than_equal",
        "camps": ["euros"],
        "confirmada": False,
        "clau": None,
        "intents": 0,
        "durada_ms": 0,
    }


def test_pandas_reads_a_line_for_every_call_from_any_thread(tmp_path):
    bank = Bank(audit=tmp_path / "a.jsonl")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: bank.propose({"euros": n * (n % 2)}), range(200)))
    states = pd.read_json(tmp_path / "a.jsonl", lines=True)["estat"]
    assert states.value_counts().to_dict() == {"completat": 100, "no_valid": 100}


def test_no_route_takes_free_text_into_the_log(tmp_path):
    text = "my_password"
    bank = Bank(NoValid(text, f"code {text}", [text]), audit=tmp_path / "a.jsonl")
    bank.propose(id_crida=text)
    bank.propose({text: text, "euros": text})
    bank.guard.proposar(bank.session, text, {})
    log = (tmp_path / "a.jsonl").read_text("utf-8")
    assert log.count("\n") == 3 and text not in log
    with pytest.raises(ValueError, match="codi"):
        bank.guard.obrir_sessio("ann", motiu="Ann asked about her loan")


def test_a_log_that_cannot_be_opened_fails_at_start(tmp_path):
    with pytest.raises(FileNotFoundError):
        Bank(audit=tmp_path / "missing" / "a.jsonl")


def test_a_failing_log_hides_no_result_stops_writes_and_catches_up(tmp_path, caplog):
    path = tmp_path / "a.jsonl"
    bank = Bank(audit=path)
    path.unlink()
    path.mkdir()
    assert bank.propose().estat == "completat"
    assert (bank.propose({"euros": 11}).codi, len(bank.attempts)) == ("sense_auditoria", 1)
    assert "auditoria" in caplog.text
    path.rmdir()
    bank.propose({"euros": 11})
    states = pd.read_json(path, lines=True)["estat"].tolist()
    assert states == ["completat", "no_disponible", "completat"]
