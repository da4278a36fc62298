"""The `docubot` command. Each subcommand's module loads only when it runs."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from docubot import editions
from docubot.editions import _
from docubot.errors import ErrorDocuBot

IN_CATALAN = {
    "--language": "--llengua",
    "--exercises": "--exercicis",
    "--students": "--alumnes",
    "--workers": "--processos",
    "--unconfined": "--sense-aillament",
    "--solutions": "--solucions",
}


def _translate_argparse() -> None:
    """It ships no translations; these are the phrases of its own that our commands can print."""
    phrases = {
        "usage: ": _("ús: "),
        "options": _("opcions"),
        "positional arguments": _("arguments"),
        "show this help message and exit": _("mostra aquesta ajuda"),
        "the following arguments are required: %s": _("hi falta %s"),
        "unrecognized arguments: %s": _("no entenc %s"),
        "expected one argument": _("necessita un valor"),
        "expected at least one argument": _("necessita almenys un valor"),
        "invalid %(type)s value: %(value)r": _("%(value)r no és un valor vàlid"),
        "invalid choice: %(value)r (choose from %(choices)s)": _(
            "%(value)r no és cap de %(choices)s"
        ),
    }
    vars(argparse)["_"] = lambda phrase: phrases.get(phrase, phrase)


def _option(parser: argparse.ArgumentParser, english: str, help: str, **settings: Any) -> None:
    """Both names work in every language. Help shows the Catalan one only in Catalan."""
    shown, hidden = english, IN_CATALAN[english]
    if editions.language() == editions.SOURCE:
        shown, hidden = hidden, shown
    parser.add_argument(shown, help=help, **settings)
    parser.add_argument(hidden, help=argparse.SUPPRESS, **settings)


def build_parser() -> argparse.ArgumentParser:
    _translate_argparse()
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
    counted = _(
        "els que compten, com ara 01 02 o 01-04; es recorda fins que hi posis «auto» (per "
        "defecte, els que ha començat mitja classe)"
    )
    _option(grade, "--exercises", counted, dest="counted", metavar="NN", nargs="+")
    class_list = _("la llista de la classe: un CSV de la plataforma, o un nom per línia")
    _option(grade, "--students", class_list, dest="class_list", metavar=_("FITXER"), type=Path)
    _option(grade, "--workers", _("quants quaderns alhora"), dest="workers", metavar="N", type=int)
    agreed = _("si aquest ordinador no pot aïllar els quaderns, executa'ls igualment")
    _option(grade, "--unconfined", agreed, dest="agreed", action="store_true")

    book = command("book", "classroom.book", _("construeix el curs com a web estàtic"))
    book.add_argument("--out", metavar=_("CARPETA"), type=Path, required=True)
    _option(book, "--solutions", _("amb solucions"), dest="solutions", action="store_true")

    language: dict[str, Any] = {"choices": editions.languages(), "default": argparse.SUPPRESS}
    several = _("una o més; la primera és la portada")
    _option(book, "--language", several, dest="languages", nargs="+", **language)
    for remembering in (init, grade):
        _option(remembering, "--language", _("la carpeta la recorda"), dest="language", **language)
    for other in (ask, model, check):
        _option(other, "--language", _("només aquest cop"), dest="language", **language)
    return parser


def _load(module: str) -> ModuleType:
    """The SDK's classes live until exit, so searching them for garbage only makes the user wait."""
    gc.disable()
    try:
        return import_module(f"docubot.{module}")
    finally:
        gc.freeze()
        gc.enable()


def _choose_language(arguments: Sequence[str]) -> None:
    """The one asked for, or else that of the folder that the command works on.

    The real parser is made of translated texts, so one with none looks first.
    """
    glance = argparse.ArgumentParser(add_help=False)
    glance.add_argument("--language", IN_CATALAN["--language"], nargs="*")
    glance.add_argument("--out", nargs="?")
    given, others = glance.parse_known_args(arguments)
    match [word for word in others if not word.startswith("-")]:
        case ["init" | "check", place, *__]:
            pass
        case _:
            place = given.out
    asked = given.language[0] if given.language else os.environ.get(editions.VARIABLE)
    if not asked and place:
        asked = editions.remembered(Path(os.path.realpath(place)))
    if asked:
        editions.triar_llengua(asked)


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected Windows console is not UTF-8
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:] if argv is None else argv
    try:
        _choose_language(arguments)
        options = vars(build_parser().parse_args(arguments))
        options.pop("language", None)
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
