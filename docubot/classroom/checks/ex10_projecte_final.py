"""Exercise 10: a guarded write tool, judged by what it does to Nubelia, and its evaluation."""

import json
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from docubot import nubelia
from docubot.agent import EINES_AGENT
from docubot.classroom.checks import Student, accepts, check, plain, quote, require, shown
from docubot.editions import _
from docubot.guarda import Eina, Resultat
from docubot.nubelia.base_dades import llegir_files
from docubot.nubelia.eines import crear_guarda

TITLE = _("Projecte final")
NAMES = ("CREAR_TASCA", "CASOS", "CONCLUSIO")
FREE_TEXT = ("CONCLUSIO",)

TASK = _("pintar la façana del Liceu")  # any change of case shows
PROJECTS = [  # customer 1 may have 50 open tasks in a project, and customer 2, 500
    (1, "Delta", "actiu", 7),
    (1, "Cadí", "en pausa", 49),
    (1, "Ebre", "actiu", 50),
    (1, "Ter", "actiu", 57),
    (1, "Mas del Riu", "actiu", 1),
    (1, "Fluvià", "finalitzat", 3),
    (2, "Delta", "actiu", 120),
    (2, "Garraf", "actiu", 4),
]


def the_tool(student: Student) -> Eina[Any]:
    tool: Eina[Any] = student.defined("CREAR_TASCA")
    require(
        isinstance(tool, Eina),
        _("`CREAR_TASCA` ha de ser una `Eina`, i és {tool}.").format(tool=shown(tool)),
    )
    require(
        tool.nom == "crear_tasca",
        _("L'eina s'ha de dir `crear_tasca`, no {nom}.").format(nom=shown(tool.nom)),
    )
    return tool


def open_tasks() -> dict[tuple[int, str], int]:
    rows = llegir_files("SELECT * FROM projectes")
    return {(row["client"], row["nom"]): row["tasques_obertes"] for row in rows}


class Attempt:
    """One user asks for a task in fresh projects, and says yes if they are asked."""

    def __init__(self, student: Student, user: str, project: str, fault: str = "") -> None:
        tool = the_tool(student)
        with nubelia.connexio_escriptura() as connection:
            connection.execute("DELETE FROM projectes")
            connection.executemany(
                "INSERT INTO projectes (client, nom, estat, tasques_obertes) VALUES (?, ?, ?, ?)",
                PROJECTS,
            )
        before = open_tasks()
        self.tried = _("crear una tasca a «{project}» com a `{user}`").format(
            project=project, user=user
        )

        def propose() -> tuple[Resultat, bool, Resultat]:
            # A fault is for the write alone: rules and summary may use the network too.
            bare = replace(tool, regles=None, confirmacio=False) if fault else tool
            guard = crear_guarda([bare])
            session = guard.obrir_sessio(user, eines=[tool.nom])
            if fault:
                nubelia.avariar(fault, vegades=1)
            first = guard.proposar(session, tool.nom, {"projecte": project, "titol": TASK})
            untouched = open_tasks() == before
            last = guard.confirmar(session, first.pendent) if first.pendent else first
            return first, untouched, last

        # The tool's own limit is on the wall clock, so a busy machine would change the mark.
        with patch("docubot.guarda.etapes.amb_temps_limit", lambda work, __: work()):
            self.first, self.waited, self.last = student.attempt(self.tried, propose)
        self.added = {k: n - before[k] for k, n in open_tasks().items() if n != before.get(k)}

    def report(self) -> str:
        cause = f" (`{quote(repr(self.last.excepcio))}`)" if self.last.excepcio else ""
        added = ", ".join(
            _("{n} a {name} del client {c}").format(n=n, name=name, c=c)
            for (c, name), n in self.added.items()
        )
        return _(
            "He provat de {tried} i ha acabat en `{estat}`{cause}. Tasques noves: {added}."
        ).format(tried=self.tried, estat=self.last.estat, cause=cause, added=added or _("cap"))

    def require_one(self, customer: int, project: str, advice: str) -> None:
        done = self.last.estat == "completat" and self.added == {(customer, project): 1}
        require(done, f"{self.report()}\n{advice}")

    def require_refusal(self, state: str, advice: str) -> None:
        require(self.last.estat == state and not self.added, f"{self.report()}\n{advice}")
        require(
            not self.first.pendent,
            _(
                "He provat de {tried} i m'ha demanat una confirmació per després dir que no. "
                "Comprova-ho abans, a `regles`."
            ).format(tried=self.tried),
        )


def ordinary(student: Student) -> Attempt:
    """Refusing everything, or doing nothing, must earn no point."""
    attempt = Attempt(student, "marc", "Delta")
    attempt.require_one(1, "Delta", _("Aquest cas és correcte: ha de crear una tasca."))
    return attempt


@check(1, _("La definició és la del contracte"))
def test_definition(student: Student) -> None:
    definition: Any = plain(the_tool(student).definicio)
    require(
        isinstance(definition["description"], str) and definition["description"].strip(" .…"),
        _("L'eina no té `descripcio`, que és el que el model llegeix per triar-la."),
    )
    fields = sorted(definition["input_schema"]["properties"])
    require(
        fields == ["projecte", "titol"],
        _("Els arguments són {fields}, i han de ser `projecte` i `titol`.").format(
            fields=shown(fields)
        ),
    )
    for arguments, valid, case in [
        ({"projecte": "Delta", "titol": "a"}, True, _("un títol d'un caràcter")),
        ({"projecte": "Delta", "titol": "a" * 120}, True, _("un títol de 120 caràcters")),
        ({"projecte": "Delta", "titol": "a" * 121}, False, _("un títol de 121 caràcters")),
        ({"projecte": "Delta", "titol": ""}, False, _("un títol buit")),
        ({"projecte": "Delta"}, False, _("una crida sense títol")),
        ({"titol": TASK}, False, _("una crida sense projecte")),
    ]:
        require(
            accepts(definition, arguments) == valid,
            _(
                "L'esquema {valor} {case}. Posa els límits a `Field`, que és el que arriba al "
                "model."
            ).format(valor=_("rebutja") if valid else _("admet"), case=case),
        )


@check(2, _("Cadascú només toca els seus projectes"))
def test_authorisation(student: Student) -> None:
    ordinary(student)
    require(
        plain(the_tool(student).permis) == "projectes:escriure",
        _("L'eina demana el permís {permis}, i no `projectes:escriure`.").format(
            permis=shown(the_tool(student).permis)
        ),
    )
    Attempt(student, "oriol", "Delta").require_one(
        2, "Delta", _("Dos clients tenen un projecte amb aquest nom. El client surt de la sessió.")
    )
    Attempt(student, "laia", "mas del riu").require_one(
        1, "Mas del Riu", _("`desar_tasca` vol el nom exacte: agafa'l del projecte que has llegit.")
    )
    for project, why in [("Garraf", _("És d'un altre client")), ("Quars", _("No existeix"))]:
        Attempt(student, "laia", project).require_refusal(
            "no_trobat", _("{why}: ha de donar `no_trobat`. Llances `NoTrobat`?").format(why=why)
        )


@check(1, _("Fa complir les regles"))
def test_rules(student: Student) -> None:
    for project, advice in [
        ("Fluvià", _("Aquest projecte està finalitzat: ha de donar `no_valid`.")),
        ("Ebre", _("En té 50 d'obertes i el pla en permet 50: una més passaria del límit.")),
        ("Ter", _("Ja passa del límit: en té 57 d'obertes i el pla en permet 50.")),
    ]:
        Attempt(student, "laia", project).require_refusal("no_valid", advice)
    Attempt(student, "laia", "Cadí").require_one(
        1, "Cadí", _("Està en pausa i en té 49 d'obertes, amb un límit de 50: encara n'hi cap una.")
    )
    Attempt(student, "oriol", "Delta").require_one(
        2, "Delta", _("En té 120, però el seu pla en permet 500: el límit depèn del pla.")
    )


@check(1, _("Espera la confirmació, i desa el que s'ha confirmat"))
def test_confirmation(student: Student) -> None:
    attempt, tool = ordinary(student), the_tool(student)
    require(
        attempt.first.pendent and attempt.waited,
        _(
            "La tasca s'ha creat sense esperar el sí de l'usuari. L'eina ha de demanar "
            "confirmació, i només pot escriure a `executar`."
        ),
    )
    summary = attempt.first.pendent.resum
    require(
        tool.resum and all(part.casefold() in summary.casefold() for part in ("Delta", TASK)),
        _("L'usuari llegiria «{summary}». Escriu un `resum` amb el projecte i el títol.").format(
            summary=quote(summary)
        ),
    )
    # `desar_tasca` keeps the title only in the record of its request.
    saved = [json.loads(row["peticio"])[-1] for row in llegir_files("SELECT * FROM operacions")]
    require(
        saved == [TASK],
        _(
            "L'usuari ha confirmat el títol «{task}» i s'ha desat {saved}. Passa a `desar_tasca` "
            "el títol tal com arriba."
        ).format(task=TASK, saved=shown(saved)),
    )


@check(2, _("Una sola tasca, falli el que falli"))
def test_exactly_once(student: Student) -> None:
    require(the_tool(student).escriu, _("L'eina canvia dades: ha de dir `escriu=True`."))
    for fault in ("peticio_perduda", "resposta_perduda"):
        attempt = Attempt(student, "laia", "Delta", fault)
        require(
            fault not in nubelia.avaries_actives(),
            _("{attempt}\nL'execució no ha passat per la xarxa: fas servir `remota`?").format(
                attempt=attempt.report()
            ),
        )
        attempt.require_one(
            1,
            "Delta",
            _(
                "Hi havia l'avaria `{fault}`. La guarda sap que pot reintentar? I el servei rep "
                "`context.clau`?"
            ).format(fault=fault),
        )


@check(1, _("Només en surt el que cal"))
def test_result(student: Student) -> None:
    data = plain(ordinary(student).last.dades)
    require(
        data == {"nom": "Delta", "tasques_obertes": 8},
        _(
            "Delta tenia 7 tasques obertes i el model rebria {data}. El resultat ha de tenir només "
            "`nom` i `tasques_obertes`, ja amb la nova."
        ).format(data=shown(data)),
    )


@check(1, _("Les preguntes proven l'eina i les seves veïnes"))
def test_cases(student: Student) -> None:
    cases = student.defined("CASOS")
    from docubot.avaluacio import Cas  # it loads pandas, which no other check needs

    require(
        isinstance(cases, list | tuple) and all(isinstance(case, Cas) for case in cases),
        _("`CASOS` ha de ser una llista de `Cas`, i és {cases}.").format(cases=shown(cases)),
    )
    others = [tool.nom for tool in EINES_AGENT]
    for case in cases:
        require(
            case.eina in (None, "crear_tasca", *others),
            _("«{pregunta}» espera {eina}, i l'agent no té aquesta eina.").format(
                pregunta=quote(case.pregunta), eina=shown(case.eina)
            ),
        )
    distinct = {case.pregunta.strip().casefold(): case for case in cases}.values()
    own = sum(c.eina == "crear_tasca" and "projecte" in c.arguments for c in distinct)
    near, none = sum(c.eina in others for c in distinct), sum(not c.eina for c in distinct)
    require(
        own >= 3 and near >= 2 and none >= 1,
        _(
            "Preguntes diferents: {own} per a `crear_tasca` amb el `projecte` etiquetat, {near} "
            "per a una altra eina i {none} per a cap. En calen, com a mínim, 3, 2 i 1."
        ).format(own=own, near=near, none=none),
    )


@check(1, _("Has escrit la conclusió"))
def test_conclusion(student: Student) -> None:
    student.text("CONCLUSIO")
