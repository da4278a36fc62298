"""Exercise 02: an error message that a model can act on, whatever its wording."""

import re

from docubot.classroom.checks import Student, check, shown
from docubot.editions import _

TITLE = _("Un error que ajuda")
NAMES = ("missatge_error", "CONCLUSIO")
FREE_TEXT = ("CONCLUSIO",)

CASES = [
    ("Quars", ["Delta", "Montseny", "Òpal", "Pedraforca", "Ter Vell"]),
    ("Vall d'Àger", ["Zenit"]),
    ("Quars", [f"Obra {letter}{letter}" for letter in "ABCDEFGHIJKL"]),
    ("Quars", []),
]
FROM_THE_STATEMENT = ("Safir", "Atlas", "Boreal", "Cierzo")
INTERNALS = re.compile(
    r"Traceback|\b[A-Z]\w+(Error|Exception)\b|ProjecteNoTrobat|ErrorEina|\.(py|db|sql|sqlite3?)\b"
    r"|\bSELECT\b|(?i:\bselect\s+(\*|nom\b)|sqlite)|(?<!\w)/\w+/|\b[A-Z]:\\"
)
EMPTY_SLOT = re.compile(r":\s*(\.|$)|\[\]|\(\)|\bNone\b")


def message(student: Student, name: str, available: list[str]) -> str:
    text = student.call("missatge_error", name, list(available))
    student.judge(isinstance(text, str), _("Ha de retornar el text, amb `return`."))
    # A model reads the accents that `json.dumps` has escaped.
    return re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), text)


def mentions(text: str, name: str) -> bool:
    return name.casefold() in text.casefold()


def own_words(text: str, *names: str) -> list[str]:
    """The words of a message that did not come from its arguments."""
    for name in names:
        text = text.casefold().replace(name.casefold(), " ")
    return re.findall(r"\w+", text)


@check(2, _("Diu què ha fallat"))
def test_says_what_failed(student: Student) -> None:
    for name, available in CASES:
        text = message(student, name, available)
        student.judge(
            mentions(text, name),
            _("No diu quin projecte s'ha buscat: el model no sabrà què ha de corregir."),
        )
        words = own_words(text, name, *available)
        student.judge(len(words) >= 2, _("Els noms sols no expliquen res: digues què ha passat."))


@check(3, _("Diu quins projectes hi ha"))
def test_offers_the_alternatives(student: Student) -> None:
    for name, available in CASES:
        text = message(student, name, available)
        invented = [other for other in FROM_THE_STATEMENT if mentions(text, other)]
        student.judge(
            not invented,
            _(
                "Hi surt {invented}, que no és als paràmetres: cada usuari té els seus projectes."
            ).format(invented=shown(invented)),
        )
        missing = [project for project in available if not mentions(text, project)]
        student.judge(
            not missing,
            _("Hi falta {missing}: sense les alternatives, el model no té res a proposar.").format(
                missing=shown(missing)
            ),
        )


@check(3, _("Té sentit si l'usuari no té cap projecte"))
def test_no_projects(student: Student) -> None:
    usual = iter(own_words(message(student, "Quars", ["Zenit"]), "Quars", "Zenit"))
    text = message(student, "Quars", [])
    only_leaves_out = all(word in usual for word in own_words(text, "Quars"))  # in that order
    student.judge(
        not only_leaves_out and not EMPTY_SLOT.search(text),
        _(
            "El model no en pot deduir que l'usuari no té cap projecte. Aquest cas necessita una "
            "frase pròpia, sense cap llista buida."
        ),
    )


@check(1, _("Informa sense ensenyar res d'intern"))
def test_no_internals(student: Student) -> None:
    for name, available in CASES:
        text = message(student, name, available)
        student.judge(
            not INTERNALS.search(text),
            _(
                "Conté detalls interns (una excepció, una ruta o SQL), i el model els pot repetir "
                "a l'usuari."
            ),
        )
        informs = mentions(text, name) or not available
        student.judge(informs, _("No ensenya res d'intern, però tampoc no informa."))


@check(1, _("Has escrit la conclusió (la llegirà qui et corregeixi)"))
def test_conclusion(student: Student) -> None:
    student.text("CONCLUSIO")
