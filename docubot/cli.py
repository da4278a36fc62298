"""The `docubot` command. Each subcommand's module loads only when it runs."""

import argparse
import gc
import io
import os
import subprocess
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from docubot import editions
from docubot.editions import _
from docubot.errors import ErrorDocuBot

# argparse ships no translations; these are the phrases of its own that our commands can print.
CATALAN = {
    "usage: ": _("ús: "),
    "options": _("opcions"),
    "positional arguments": _("arguments"),
    "show this help message and exit": _("mostra aquesta ajuda"),
    "the following arguments are required: %s": _("hi falta %s"),
    "unrecognized arguments: %s": _("no entenc %s"),
    "expected one argument": _("necessita un valor"),
    "expected at least one argument": _("necessita almenys un valor"),
    "invalid %(type)s value: %(value)r": _("%(value)r no és un valor vàlid"),
    "invalid choice: %(value)r (choose from %(choices)s)": _("%(value)r no és cap de %(choices)s"),
}


def build_parser() -> argparse.ArgumentParser:
    vars(argparse)["_"] = lambda phrase: CATALAN.get(phrase, phrase)
    parser = argparse.ArgumentParser(
        prog="docubot", description=_("El curs d'ús d'eines amb Claude.")
    )
    commands = parser.add_subparsers(title=_("ordres"), metavar=_("ORDRE"), required=True)

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(module=module)
        return subparser

    init = command("init", "classroom.init", _("copia les lliçons i els exercicis a una carpeta"))
    init.add_argument("folder", metavar=_("CARPETA"), type=Path)
    init.add_argument("--propi", dest="own", action="store_true", help=argparse.SUPPRESS)

    ask = command("ask", "views.ask", _("respon una pregunta i mostra cada pas"))
    ask.add_argument("question", metavar=_("PREGUNTA"))

    model = command(
        "model", "views.model", _("tria qui respon: el simulador, Claude o un de local")
    )
    model.add_argument(
        "backend",
        metavar=_("QUI"),
        nargs="?",
        help=_("simulador, claude o l'URL d'un servidor; sense res, diu qui respon ara"),
    )
    model.add_argument("name", metavar=_("MODEL"), nargs="?", help=_("el nom del model"))

    check = command("check", "classroom.check", _("comprova els teus exercicis"))
    check.add_argument("notebooks", metavar=_("QUADERN"), type=Path, nargs="+")

    grade = command(
        "grade", "classroom.grading.command", _("corregeix els lliuraments d'una classe")
    )
    grade.add_argument("path", metavar=_("LLIURAMENTS"), type=Path, help=_("una carpeta o un zip"))
    grade.add_argument(
        "--out", metavar=_("CARPETA"), type=Path, required=True, help=_("els resultats")
    )
    grade.add_argument(
        "--exercicis",
        dest="counted",
        metavar="NN",
        nargs="+",
        help=_(
            "els que compten, com ara 01 02 o 01-04; es recorda fins que hi posis «auto» (per "
            "defecte, els que ha començat mitja classe)"
        ),
    )
    grade.add_argument(
        "--alumnes",
        dest="class_list",
        metavar=_("FITXER"),
        type=Path,
        help=_("la llista de la classe: un CSV de la plataforma, o un nom per línia"),
    )
    grade.add_argument(
        "--processos", dest="workers", metavar="N", type=int, help=_("quants quaderns alhora")
    )
    grade.add_argument(
        "--sense-aillament",
        dest="agreed",
        action="store_true",
        help=_("si aquest ordinador no pot aïllar els quaderns, executa'ls igualment"),
    )

    book = command("book", "classroom.book", _("construeix el curs com a web estàtic"))
    book.add_argument("--out", metavar=_("CARPETA"), type=Path, required=True)
    book.add_argument("--solucions", dest="solutions", action="store_true", help=_("amb solucions"))
    language: dict[str, Any] = {"dest": "languages", "choices": editions.languages()}
    for remembering in (init, grade):
        remembering.add_argument("--llengua", nargs=1, help=_("la carpeta la recorda"), **language)
    book.add_argument(
        "--llengua", nargs="+", help=_("una o més; la primera és la portada"), **language
    )
    return parser


def _load(module: str) -> ModuleType:
    """The SDK's classes live until exit, so searching them for garbage only makes the user wait."""
    gc.disable()
    try:
        return import_module(f"docubot.{module}")
    finally:
        gc.freeze()
        gc.enable()


def _language(options: dict[str, Any]) -> str:
    """The one asked for, or else that of the folder that the command works on."""
    asked = options.pop("languages", None) or []
    if asked[1:]:
        options["languages"] = asked
    place = options.get("folder") or options.get("out") or options.get("notebooks", [None])[0]
    if not asked and place and not os.environ.get(editions.VARIABLE):
        asked = [editions.remembered(Path(os.path.realpath(place)))]
    return str(asked and asked[0] or editions.language())


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected Windows console is not UTF-8
            stream.reconfigure(encoding="utf-8", errors="replace")
    options = vars(build_parser().parse_args(argv))
    try:
        if (language := _language(options)) != editions.language():  # a process speaks only one
            again = [sys.executable, "-P", "-m", "docubot", *(argv or sys.argv[1:])]
            return subprocess.call(again, env=os.environ | {editions.VARIABLE: language})
        exit_code: int = _load(options.pop("module")).run(**options)
    except ErrorDocuBot as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:  # `docubot ... | head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        print(_("\nInterromput."), file=sys.stderr)
        return 130
    return exit_code
