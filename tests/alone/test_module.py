"""Lesson 18's module keeps its promises with real processes, and needs nothing of the course."""

import ast
import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from itertools import count
from types import ModuleType

import pytest
from alone.module import EXERCISE, pieces, source
from loopback import serve

from docubot import MODEL, crear_client
from docubot.guio import crida, pensament, torn
from docubot.simulator import Simulator

PAY = crida("fer_transferencia", origen=101, desti=202, euros=30)
WITHOUT_THE_COURSE = "import sys; sys.modules['docubot'] = None"
SPOKEN = {  # the function to start with, the write, its arguments, and a yes
    "ca": ("xat", "fer_transferencia", "origen desti euros", "sí"),
    "en": ("chat", "make_transfer", "source destination euros", "yes"),
    "es": ("chat", "hacer_transferencia", "origen destino euros", "sí"),
}
m = sys.modules["lesson_18"] = ModuleType("lesson_18")
exec(source(), vars(m))

needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="forks its workers")
each_language = pytest.mark.parametrize("language", SPOKEN)


class Process:
    """What a worker opens as it starts."""

    def __init__(self, folder, *script):
        self.bank, self.db = m.obrir_banc(folder / "bank"), m.obrir_magatzem(folder / "store")
        for database in (self.bank, self.db):
            database.execute("PRAGMA synchronous = OFF")  # a kill is no power cut
        self.sent = []
        client = crear_client(guio=[*script, "Fet."], registre=self.sent)
        self.assistant = m.assistent_del_banc(client, MODEL, self.bank, self.db)

    def ask(self, user="anna"):
        return m.preguntar(self.assistant, user, "paga")

    def click(self, approval, approved=True, user="anna"):
        return m.decidir(self.assistant, user, approval, approved)

    @property
    def balances(self):
        return [row["saldo"] for row in self.bank.execute("SELECT saldo FROM comptes")]

    @property
    def results(self):
        return self.sent[-1]["peticio"]["messages"][-1]["content"]


def forked(work, *arguments):
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    process.start()
    return process


def proposed(folder):
    """The approval's id. SQLite's connections must be closed before a fork."""
    folder.mkdir()
    first = Process(folder, PAY)
    approval = first.ask().aprovacio
    first.bank.close()
    first.db.close()
    return approval


@needs_fork
@pytest.mark.slow
def test_of_many_clicks_and_reloads_at_once_one_pays(tmp_path):
    def click(folder, approval, gate, reloads):
        worker = Process(folder)
        gate.wait()
        with suppress(m.Conflicte):
            m.continuar(worker.assistant, "anna") if reloads else worker.click(approval)

    for attempt in range(8):
        approval = proposed(folder := tmp_path / str(attempt))
        gate = multiprocessing.get_context("fork").Barrier(6)
        workers = [forked(click, folder, approval, gate, n > 3) for n in range(6)]
        assert [worker.join() or worker.exitcode for worker in workers] == [0] * 6
        after = Process(folder)
        assert after.balances == [470, 110]
        assert m.continuar(after.assistant, "anna") == m.Resposta("Fet.")


@needs_fork
@pytest.mark.slow
def test_a_kill_before_any_statement_pays_once_in_the_end(tmp_path):
    def click(folder, approval, fatal):
        worker, statements = Process(folder), count()

        def trace(statement):
            if next(statements) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)

        worker.bank.set_trace_callback(trace)
        worker.db.set_trace_callback(trace)
        worker.click(approval)

    for fatal in count():
        approval = proposed(folder := tmp_path / str(fatal))
        (worker := forked(click, folder, approval, fatal)).join()
        after = Process(folder)
        assert after.balances in ([500, 80], [470, 110])
        if m.continuar(after.assistant, "anna").aprovacio:  # the yes was never stored
            assert (fatal, after.balances) == (0, [500, 80])
            after.click(approval)
        assert after.balances == [470, 110]
        if worker.exitcode == 0:
            break
    assert fatal > 12


@pytest.mark.parametrize("answer", [False, "false", "no", 1, None])
def test_only_true_is_a_yes(tmp_path, answer):
    worker = Process(tmp_path, PAY)
    worker.click(worker.ask().aprovacio, answer)
    assert worker.balances == [500, 80] and worker.results[0]["is_error"]


def test_an_expired_approval_pays_nothing_and_frees_the_conversation(tmp_path, monkeypatch):
    monkeypatch.setattr(m, "VIGENCIA", 0)
    worker = Process(tmp_path, PAY)
    assert worker.ask() == m.Resposta("Fet.")
    [(approval,)] = worker.db.execute("SELECT id FROM aprovacions")
    with pytest.raises(m.Conflicte):
        worker.click(approval)
    assert worker.balances == [500, 80]


def test_each_write_of_a_turn_needs_its_own_yes(tmp_path):
    worker = Process(tmp_path, torn(pensament(), PAY, crida("consultar_saldo", compte=101), PAY))
    second = worker.click(worker.ask().aprovacio)
    with pytest.raises(m.Conflicte):
        worker.ask()
    worker.click(second.aprovacio, False)
    assert worker.balances == [470, 110]
    assert [result["content"] for result in worker.results[1:2]] == ['{"saldo":470}']


@pytest.mark.parametrize(
    "call",
    [
        crida("consultar_saldo", compte=202),
        crida("consultar_saldo", compte=101, usuari="biel"),
        crida("fer_transferencia", origen=202, desti=101, euros=5),
        crida("fer_transferencia", origen=101, desti=202, euros=-5),
        crida("fer_transferencia", origen=101, desti=202, euros=True),
        crida("fer_transferencia", origen=101, desti=202, euros="30"),
        crida("buidar_banc"),
    ],
)
def test_a_bad_call_is_an_error_with_no_approval(tmp_path, call):
    worker = Process(tmp_path, call)
    assert worker.ask().aprovacio is None
    assert worker.results[0]["is_error"] and worker.balances == [500, 80]


def test_a_subclass_of_the_result_shows_only_the_declared_fields():
    class Internal(m.Saldo, extra="allow"):
        pin: int

    tool = replace(m.eina_saldo(None), executar=lambda *_: Internal(saldo=5, pin=4821, nota="x"))
    assert m.executar_proposta(None, "anna", tool, {"compte": 101}, "1.0") == '{"saldo":5}'


def test_a_stored_conversation_outlives_a_change_of_instructions(tmp_path):
    worker = Process(tmp_path, torn(pensament(), PAY))
    approval = worker.ask().aprovacio
    worker.assistant = replace(worker.assistant, instruccions="Unes altres.")
    assert worker.click(approval) == m.Resposta("Fet.")
    assert [exchange["estat"] for exchange in worker.sent] == [200, 400, 200]


def test_a_cut_off_call_never_runs_and_the_loop_is_bounded(tmp_path):
    cut = Process(tmp_path, torn(PAY, stop_reason="max_tokens"))
    assert cut.ask() == m.Resposta(m.DISCULPA)
    endless = Process(tmp_path, *[crida("consultar_saldo", compte=101)] * 20)
    assert endless.ask() == m.continuar(endless.assistant, "anna") == m.Resposta(m.DISCULPA)
    assert len(endless.sent) == m.MAX_PASSOS


@pytest.mark.parametrize(
    "silence", [torn(), torn(pensament()), torn("F", stop_reason="max_tokens")]
)
def test_silence_after_a_payment_says_that_it_may_be_done(tmp_path, silence):
    worker = Process(tmp_path, PAY, silence)
    assert "potser ja s'ha fet" in worker.click(worker.ask().aprovacio).text
    assert worker.balances == [470, 110]
    assert worker.ask() == m.Resposta("Fet.")


def test_a_summary_that_fails_is_an_error_and_frees_the_conversation(tmp_path):
    worker = Process(tmp_path, PAY)
    worker.bank.close()
    assert worker.ask() == m.Resposta("Fet.")
    assert worker.results[0]["is_error"] and "database" not in worker.results[0]["content"]
    assert worker.db.execute("SELECT estat FROM auditoria").fetchall() == [("rebutjada",)]


@pytest.mark.slow
@each_language
def test_the_file_chats_through_the_plain_sdk_client(tmp_path, language):
    chat, tool, fields, yes = SPOKEN[language]
    order = dict(zip(fields.split(), [101, 202, 30], strict=True))
    (tmp_path / "own.py").write_text(source(language), "utf-8")
    program = f"{WITHOUT_THE_COURSE}; import own; own.{chat}({MODEL!r}, 'anna')"
    with serve(Simulator([crida(tool, **order), "Done."])) as (url, _):
        variables = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none", "PYTHONUTF8": "1"}
        said = subprocess.check_output(
            [sys.executable, "-c", program],
            input=f"pay\nmaybe\n{yes.upper()}\n\n",
            cwd=tmp_path,
            env=os.environ | variables,
            encoding="utf-8",
        )
    assert "Done." in said
    [bank] = [path for path in tmp_path.glob("*.db") if path.name.startswith("ban")]
    assert any("470" in line for line in m.sqlite3.connect(bank).iterdump())


@each_language
def test_the_exercise_holds_the_lessons_own_code(language):
    [given] = pieces(EXERCISE, language)
    lesson = [piece for piece in pieces(language=language) if piece in given]
    assert given == "\n\n\n".join(lesson)


def test_the_english_module_has_no_catalan_name():
    def defined(language):
        nodes = list(ast.walk(ast.parse(source(language))))
        stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        kinds = (ast.FunctionDef, ast.ClassDef)
        named = {n.name for n in nodes if isinstance(n, kinds)}
        return stored | named | {n.arg for n in nodes if isinstance(n, ast.arg)}

    english_too = {"Arguments", "arguments", "client", "db", "euros", "ordinal", "text"}
    english_too |= {"e", "_"}
    assert defined("en") & defined("ca") == english_too
