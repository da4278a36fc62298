"""Exercise 01: a second tool, its code and a dispatcher for both."""

import re
from collections.abc import Iterator
from itertools import cycle
from typing import Any

from docubot import nubelia
from docubot.classroom.checks import (
    Student,
    accepts,
    cases,
    check,
    fail,
    require,
    require_routing,
    set_projects,
    shown,
    tool_definition,
)
from docubot.classroom.checks.student import is_accident
from docubot.editions import _, wordings
from docubot.eines import EINA_CONSULTAR_PROJECTE
from docubot.nubelia import ProjecteNoTrobat
from docubot.nubelia.eines import LLISTAR_PROJECTES

TITLE = _("Una segona eina")
NAMES = ("EINA_LLISTAR_PROJECTES", "llistar_projectes", "executar_eina")
FREE_TEXT = ('EINA_LLISTAR_PROJECTES["description"]',)

GIVEN = wordings(LLISTAR_PROJECTES.descripcio) | wordings(EINA_CONSULTAR_PROJECTE["description"])
FEWEST_WORDS = 8
STATES = ("actiu", "en pausa", "finalitzat")
VAGUE_NAME = "eina"  # the real one would attract the questions, whatever the description
OTHER_TOOL = "consultar_projecte"
NEAR_MISSES = (
    "",
    "llistar",
    "llistar_factures",
    "llistar_projectes_arxivats",
    "LLISTAR_PROJECTES",
    "llistar_projectes ",
    "consultar",
    "consultar_projectes",
    "esborrar_projecte",
    "obtenir_projecte",  # this and the next are functions that the notebook does have
    "projectes",
)


def described_tool(student: Student) -> dict[str, Any]:
    tool = tool_definition(student, "EINA_LLISTAR_PROJECTES", "llistar_projectes")
    description = tool.get("description") or ""
    student.show(FREE_TEXT[0], description)
    require(
        description.strip(),
        _(
            "`EINA_LLISTAR_PROJECTES` no té `description`, que és el que el model llegeix per "
            "triar."
        ),
    )
    require(
        not any(given in description for given in GIVEN),
        _("Aquesta descripció és la d'una eina que ja duu el curs. Escriu-ne una de teva."),
    )
    return tool


def changing_projects(student: Student) -> Iterator[dict[str, str]]:
    """Gives the user many projects, then one of them in another state, and then none."""
    random = student.random
    names = cases.names(random, random.randint(21, 30))
    names[0] += " d'Àger"
    many = dict(zip(names, cycle([*STATES, cases.word(random)])))
    for projects in (many, {names[0]: cases.word(random)}, {}):
        set_projects(projects)
        yield projects


def listing(student: Student) -> list[dict[str, Any]]:
    listed = student.call("llistar_projectes")
    student.judge(
        isinstance(listed, list) and all(isinstance(item, dict) for item in listed),
        _("Ha de retornar una llista de diccionaris, un per projecte."),
    )
    return list(listed)


def failure(student: Student, name: str, arguments: dict[str, Any], case: str) -> Exception:
    """What `executar_eina` raises, on purpose, for this call."""
    tried = f"`executar_eina({name!r}, {arguments})`"
    result, error = student.outcome("executar_eina", name, arguments)
    if error is None:
        fail(
            _(
                "Amb {case}, {tried} ha retornat {result}, i el model ho prendria per un "
                "resultat bo. Ha de llançar una excepció, o deixar-la passar."
            ).format(case=case, tried=tried, result=shown(result))
        )
    require(
        not is_accident(error),
        _(
            "Amb {case}, {tried} falla per accident: {error}. Ha de llançar l'excepció "
            "expressament, amb `raise ErrorEina(...)`."
        ).format(case=case, tried=tried, error=shown(error)),
    )
    return error


@check(2, _("L'eina està ben definida"))
def test_definition(student: Student) -> None:
    tool = described_tool(student)
    require(
        accepts(tool, {}) and not tool["input_schema"].get("properties"),
        _(
            "L'`input_schema` és {input_schema}, però aquesta eina no té cap argument. Què ha de "
            "quedar a `properties` i a `required`?"
        ).format(input_schema=shown(tool["input_schema"])),
    )


@check(2, _("`llistar_projectes` llegeix les dades actuals"))
def test_current_data(student: Student) -> None:
    for projects in changing_projects(student):
        listed = listing(student)
        student.judge(
            all({"nom", "estat"} <= item.keys() for item in listed),
            _("Cada diccionari ha de tenir les claus `nom` i `estat`."),
        )
        found = [(item["nom"], item["estat"]) for item in listed]
        student.judge(
            sorted(found, key=str) == sorted(projects.items(), key=str),
            _(
                "Abans havia canviat els projectes de l'usuari per {projects}. Ha de consultar "
                "Nubelia a cada crida, i retornar tots els projectes d'aquest usuari i cap més."
            ).format(projects=shown(projects)),
        )


@check(1, _("Només en surten el nom i l'estat"))
def test_only_name_and_state(student: Student) -> None:
    next(changing_projects(student))
    listed = listing(student)
    require(
        listed, _("`llistar_projectes()` ha retornat una llista buida, i l'usuari té projectes.")
    )
    for item in listed:
        require(
            item.keys() == {"nom", "estat"},
            _(
                "Cada projecte surt amb les claus {keys}. Queda't només amb `nom` i `estat`: la "
                "resta són tokens de més i dades que el model no necessita."
            ).format(keys=shown(list(item))),
        )


@check(2, _("`executar_eina` serveix les dues eines"))
def test_both_tools(student: Student) -> None:
    for projects in changing_projects(student):
        listed = student.call("executar_eina", "llistar_projectes", {})
        require(
            listed == listing(student),
            _(
                "`executar_eina('llistar_projectes', {{}})` ha retornat {listed}. Ha de retornar "
                "el que doni `llistar_projectes()`, tal qual: el JSON i el `tool_result` els fa el "
                "flux."
            ).format(listed=shown(listed)),
        )
        names = list(projects)
        loosely_written = [f" {name.upper()}" for name in names[1:2]]
        for name in names[:1] + loosely_written:
            found = student.call("executar_eina", "consultar_projecte", {"nom": name})
            student.judge(
                found == nubelia.obtenir_projecte(name),
                _("Ha de retornar el que doni `obtenir_projecte` amb aquest nom, tal qual."),
            )


@check(1, _("El que falla llança una excepció"))
def test_failures_raise(student: Student) -> None:
    student.call("executar_eina", "llistar_projectes", {})  # raising always is no merit
    unknown = (cases.word(student.random), *NEAR_MISSES)
    for name, arguments in cases.combinations(student.random, unknown, [{}, {"nom": "Atlas"}]):
        failure(student, name, dict(arguments), _("una eina que no existeix"))
    missing = {"nom": cases.name(student.random)}
    error = failure(student, "consultar_projecte", missing, _("un projecte que no existeix"))
    require(
        isinstance(error, ProjecteNoTrobat),
        _(
            "Amb un projecte que no existeix, `executar_eina` llança {error}. Deixa passar "
            "l'excepció d'`obtenir_projecte`, que diu al model quins projectes hi ha."
        ).format(error=shown(error)),
    )


@check(2, _("Cada pregunta arriba a la seva eina"))
def test_routing(student: Student) -> None:
    tool = described_tool(student) | {"name": VAGUE_NAME}
    first, second = cases.names(student.random, 2)
    routes = {
        _("quins projectes tinc ara mateix?"): VAGUE_NAME,
        _("ensenya'm tots els meus projectes"): VAGUE_NAME,
        _("com va {name}?").format(name=first): OTHER_TOOL,
        _("quantes tasques obertes té el projecte {name}?").format(name=second): OTHER_TOOL,
        _("com puc arxivar projectes?"): None,
    }
    advice = _(
        "He anomenat la teva eina `{vague_name}`, perquè decideixi la descripció. Diu quines "
        "dades retorna i quan s'ha de fer servir, amb les paraules que diria l'usuari?"
    ).format(vague_name=VAGUE_NAME)
    require_routing([EINA_CONSULTAR_PROJECTE, tool], routes, advice)
    require_routing([tool, EINA_CONSULTAR_PROJECTE], routes, advice)  # a tie is no choice
    words = set(re.findall(r"\w+", tool["description"].casefold()))
    require(
        len(words) >= FEWEST_WORDS,
        _(
            "La descripció és {description}. Amb menys de {fewest} paraules diferents no pot dir "
            "què retorna l'eina, quan s'ha de fer servir i quan no."
        ).format(description=shown(tool["description"]), fewest=FEWEST_WORDS),
    )
