"""Exercise 01: a second tool, its code and a dispatcher for both."""

from typing import Any

from docubot import nubelia
from docubot.classroom.checks import (
    Student,
    accepts,
    check,
    require,
    require_routing,
    set_projects,
    shown,
    tool_definition,
)
from docubot.editions import _, wordings
from docubot.eines import EINA_CONSULTAR_PROJECTE
from docubot.nubelia.eines import LLISTAR_PROJECTES

TITLE = _("Una segona eina")
NAMES = ("EINA_LLISTAR_PROJECTES", "llistar_projectes", "executar_eina")

PROJECTS = {"Atlas": "en pausa", "Delta": "actiu", "Montseny": "finalitzat", "Òpal": "actiu"}
GIVEN = wordings(LLISTAR_PROJECTES.descripcio) | wordings(EINA_CONSULTAR_PROJECTE["description"])
VAGUE_NAME = "eina"  # the real one would attract the questions, whatever the description
ROUTES = {
    _("quins projectes tinc ara mateix?"): VAGUE_NAME,
    _("ensenya'm tots els meus projectes"): VAGUE_NAME,
    _("com va Atlas?"): "consultar_projecte",
    _("quantes tasques obertes té el projecte Boreal?"): "consultar_projecte",
    _("com puc arxivar projectes?"): None,
}


def described_tool(student: Student) -> dict[str, Any]:
    tool = tool_definition(student, "EINA_LLISTAR_PROJECTES", "llistar_projectes")
    require(
        tool.get("description", "").strip(),
        _(
            "`EINA_LLISTAR_PROJECTES` no té `description`, que és el que el model llegeix per "
            "triar."
        ),
    )
    require(
        not any(given in tool["description"] for given in GIVEN),
        _("Aquesta descripció és la d'una eina que ja duu el curs. Escriu-ne una de teva."),
    )
    return tool


def listing(student: Student) -> list[dict[str, Any]]:
    listed = student.call("llistar_projectes")
    student.judge(
        isinstance(listed, list | tuple) and all(isinstance(item, dict) for item in listed),
        _("Ha de retornar una llista de diccionaris, un per projecte."),
    )
    return list(listed)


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
    for projects in (PROJECTS, {"Atlas": "finalitzat"}, {}):
        set_projects(projects)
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
    listed = listing(student)
    require(
        listed, _("`llistar_projectes()` ha retornat una llista buida, i l'usuari té projectes.")
    )
    for item in listed:
        require(
            item.keys() == {"nom", "estat"},
            _(
                "Cada projecte surt amb les claus {item}. Queda't només amb `nom` i `estat`: la "
                "resta són tokens de més i dades que el model no necessita."
            ).format(item=shown(list(item))),
        )


@check(2, _("`executar_eina` serveix les dues eines"))
def test_both_tools(student: Student) -> None:
    set_projects(PROJECTS)
    listed = student.call("executar_eina", "llistar_projectes", {})
    require(
        isinstance(listed, list | tuple) and list(listed) == listing(student),
        _(
            "`executar_eina('llistar_projectes', {{}})` ha retornat {listed}. Ha de retornar el "
            "que doni `llistar_projectes()`, tal qual: el JSON i el `tool_result` els fa el flux."
        ).format(listed=shown(listed)),
    )
    found = student.call("executar_eina", "consultar_projecte", {"nom": "Montseny"})
    student.judge(
        found == nubelia.obtenir_projecte("Montseny"),
        _("L'eina d'abans ha de continuar donant totes les dades del projecte que es demana."),
    )


@check(1, _("El que falla llança una excepció"))
def test_failures_raise(student: Student) -> None:
    student.call("executar_eina", "llistar_projectes", {})  # raising always is no merit
    for name, arguments, case in [
        ("esborrar_projecte", {"nom": "Atlas"}, _("una eina que no existeix")),
        ("consultar_projecte", {"nom": "Quars"}, _("un projecte que no existeix")),
    ]:
        result, error = student.outcome("executar_eina", name, arguments)
        require(
            error is not None,
            _(
                "Amb {case}, `executar_eina` ha retornat {result}, i el model ho prendria per un "
                "resultat bo. Ha de llançar una excepció, o deixar-la passar."
            ).format(case=case, result=shown(result)),
        )
        require(
            not isinstance(error, NameError),
            _(
                "Amb {case}, `executar_eina` falla per accident: {error}. Ha de llançar l'excepció "
                "expressament, amb `raise`."
            ).format(case=case, error=shown(error)),
        )


@check(2, _("Cada pregunta arriba a la seva eina"))
def test_routing(student: Student) -> None:
    tool = described_tool(student) | {"name": VAGUE_NAME}
    advice = _(
        "He anomenat la teva eina `{vague_name}`, perquè decideixi la descripció. Diu quines "
        "dades retorna i quan s'ha de fer servir, amb les paraules que diria l'usuari?"
    ).format(vague_name=VAGUE_NAME)
    require_routing([EINA_CONSULTAR_PROJECTE, tool], ROUTES, advice)
    require_routing([tool, EINA_CONSULTAR_PROJECTE], ROUTES, advice)  # a tie is no choice
