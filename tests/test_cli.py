import subprocess
import sys

import pytest

from docubot.cli import build_parser, main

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


@pytest.mark.parametrize(
    "lines",
    [
        (
            "grade x --out y --exercicis 01 --alumnes z --processos 2 --sense-aillament",
            "grade x --out y --exercises 01 --students z --workers 2 --unconfined",
        ),
        (
            "book --out y --solucions --llengua ca es",
            "book --out y --solutions --language ca es",
        ),
    ],
)
def test_options_have_a_catalan_and_an_english_name(lines):
    catalan, english = (build_parser().parse_args(line.split()) for line in lines)
    assert catalan == english
    assert all(vars(english).values())


@pytest.mark.parametrize(
    ("language", "shown", "hidden"),
    [("ca", "--alumnes", "--students"), ("en", "--students", "--alumnes")],
)
def test_help_shows_the_names_of_the_folders_language(language, shown, hidden, tmp_path):
    (tmp_path / ".docubot-llengua").write_text(language)
    said = subprocess.check_output([*DOCUBOT, "grade", "--out", tmp_path, "-h"], encoding="utf-8")
    assert shown in said
    assert hidden not in said


def test_an_unknown_language_changes_nothing(tmp_path, capsys):
    assert main(["init", str(tmp_path / "curs"), "--language", "fr"]) == 2
    assert "'fr'" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_closed_pipe_gives_no_traceback():
    command = [*DOCUBOT, "ask", "com va Atlas?"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
