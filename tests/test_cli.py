import subprocess
import sys

import pytest

from docubot.cli import main

DOCUBOT = [sys.executable, "-m", "docubot"]


def test_help_is_in_catalan_and_imports_no_sdk():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *DOCUBOT[1:], "--help"],
        capture_output=True,
        encoding="utf-8",
    )
    assert run.stdout.startswith("ús: docubot")
    assert "docubot.cli" in run.stderr
    assert "anthropic" not in run.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "hi falta ORDRE"),
        (["grade", "x"], "hi falta --out"),
        (["nota"], "'nota' no és cap de"),
        (["ask", "a", "b"], "no entenc b"),
        (["grade", "x", "--out", "y", "--processos", "dos"], "'dos' no és un valor vàlid"),
    ],
)
def test_a_usage_error_names_its_cause(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert message in capsys.readouterr().err


def test_a_closed_pipe_gives_no_traceback():
    command = [*DOCUBOT, "ask", "com va Atlas?"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
