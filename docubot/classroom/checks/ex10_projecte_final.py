"""Exercise 10: a guarded write tool, judged by what it does to Nubelia, and its evaluation."""

import json
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from docubot import nubelia
from docubot.agent import EINES_AGENT
from docubot.classroom.checks import Student, accepts, cases, check, plain, quote, require, shown
from docubot.editions import _
from docubot.guarda import Eina, Resultat, en_un_fil
from docubot.nubelia.base_dades import llegir_files
from docubot.nubelia.eines import crear_guarda
from docubot.nubelia.operacions import una_sola_vegada

TITLE = _("Projecte final")
NAMES = ("CREAR_TASCA", "CASOS", "CONCLUSIO")
FREE_TEXT = ("CREAR_TASCA.descripcio", "list(CASOS)", "CONCLUSIO")

LIMITS = {"Bàsic": 20, "Equip": 50, "Empresa": 500}
NO_HURRY = 3600  # seconds: the tool's own limit would let a busy machine change the mark


class Project(NamedTuple):
    customer: int
    name: str
    state: str
    tasks: int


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


class Relay:
    """The guard works in other threads, and hands the student's functions back to this one.

    Only here can an endless loop be stopped.
    """

    def __init__(self) -> None:
        self.jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def wrap(self, function: Callable[..., Any] | None) -> Any:
        def work(result: Future[Any], *arguments: Any) -> None:
            try:
                result.set_result(function(*arguments) if function else None)
            except Exception as error:
                result.set_exception(error)
            finally:
                result.cancel()  # if the check was stopped, the guard must not wait for ever

        def hand_over(*arguments: Any) -> Any:
            result: Future[Any] = Future()
            self.jobs.put(partial(work, result, *arguments))
            return result.result()

        return function and hand_over

    def run(self, function: Callable[..., Resultat], *arguments: Any) -> Resultat:
        running = en_un_fil(function, *arguments)
        running.add_done_callback(lambda __: self.jobs.put(lambda: None))
        while not running.done():
            with suppress(Empty):
                self.jobs.get(timeout=0.1)()
        return running.result()


class Company:
    """Nubelia with fresh users and projects, behind a guard with the student's tool."""

    def __init__(self, student: Student) -> None:
        self.student, self.random, self.tool = student, student.random, the_tool(student)
        self.relay, self.fault = Relay(), ""
        hooks = {name: getattr(self.tool, name) for name in ("propietari", "regles", "resum")}
        relayed = {name: self.relay.wrap(hook) for name, hook in hooks.items()}
        execute = self.relay.wrap(self._execute)
        guarded = replace(self.tool, executar=execute, temps_limit=NO_HURRY, **relayed)
        self.guard = crear_guarda([guarded])
        student.namespace["una_sola_vegada"] = self._write  # what `desar_tasca` calls
        self.customers = dict(zip(LIMITS, cases.numbers(self.random, 3), strict=True))
        self.tasks = open_tasks()  # as the last attempt left them
        self.users = dict(zip(self.customers.values(), cases.words(self.random, 3), strict=True))
        with nubelia.connexio_escriptura() as db:
            for plan, customer in self.customers.items():
                user = self.users[customer]
                db.execute("INSERT INTO clients VALUES (?, ?, ?)", (customer, user, plan))
                db.execute("INSERT INTO usuaris VALUES (?, ?, 'editor')", (user, customer))

    def _execute(self, *arguments: Any) -> Any:
        self._strike("peticio_perduda")
        return self.tool.executar(*arguments)

    def _write(self, *arguments: Any, **options: Any) -> Any:
        row = una_sola_vegada(*arguments, **options)
        self._strike("resposta_perduda")
        return row

    def _strike(self, fault: str) -> None:
        """A fault waits for the write, since the student's look-ups may use the network too."""
        if self.fault == fault:
            nubelia.avariar(fault, vegades=1)
            self.fault = ""

    def project(
        self, plan: str = "Equip", state: str = "actiu", tasks: int | None = None, name: str = ""
    ) -> Project:
        name = name or cases.name(self.random)
        tasks = self.random.randrange(15) if tasks is None else tasks
        project = Project(self.customers[plan], name, state, tasks)
        with nubelia.connexio_escriptura() as db:
            columns = "client, nom, estat, tasques_obertes"
            db.execute(f"INSERT INTO projectes ({columns}) VALUES (?, ?, ?, ?)", project)
        self.tasks[project.customer, name] = tasks
        return project


def open_tasks() -> dict[tuple[int, str], int]:
    rows = llegir_files("SELECT client, nom, tasques_obertes FROM projectes")
    return {(row["client"], row["nom"]): row["tasques_obertes"] for row in rows}


class Attempt:
    """A user of the project's customer asks for a task, and says yes if they are asked."""

    def __init__(self, company: Company, project: Project, typed: str = "", title: str = ""):
        self.project, self.title = project, title or cases.sentence(company.random)
        self.tried = _("crear una tasca a «{project}»").format(project=typed or project.name)
        guard, run, before = company.guard, company.relay.run, company.tasks
        session = guard.obrir_sessio(company.users[project.customer], eines=["crear_tasca"])
        arguments = {"projecte": typed or project.name, "titol": self.title}

        def converse() -> None:
            self.first = self.last = run(guard.proposar, session, "crear_tasca", arguments)
            self.after = open_tasks()
            self.waited = self.after == before
            if self.first.pendent:
                self.last = run(guard.confirmar, session, self.first.pendent)
                self.after = open_tasks()

        company.student.attempt(self.tried, converse)
        company.tasks = dict(self.after)
        self.added = {k: n - before.get(k, 0) for k, n in self.after.items() if n != before.get(k)}

    def report(self) -> str:
        cause = f" (`{quote(repr(self.last.excepcio))}`)" if self.last.excepcio else ""
        added = ", ".join(
            _("{count} a {name} del client {customer}").format(count=n, name=name, customer=c)
            for (c, name), n in self.added.items()
        )
        return _(
            "He provat de {tried} i ha acabat en `{estat}`{cause}. Tasques noves: {added}."
        ).format(tried=self.tried, estat=self.last.estat, cause=cause, added=added or _("cap"))

    def require_one(self, advice: str) -> None:
        done = self.last.estat == "completat" and self.added == {self.project[:2]: 1}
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


@check(1, _("La definició és la del contracte"))
def test_definition(student: Student) -> None:
    tool = the_tool(student)
    description = plain(tool.descripcio)
    require(
        isinstance(description, str) and any(map(str.isalpha, description)),
        _("L'eina no té `descripcio`, que és el que el model llegeix per triar-la."),
    )
    student.show(FREE_TEXT[0], description)
    schema = plain(tool.contracte()["arguments"])
    fields = sorted(schema["properties"])
    require(
        fields == ["projecte", "titol"],
        _("Els arguments són {fields}, i han de ser `projecte` i `titol`.").format(
            fields=shown(fields)
        ),
    )
    name = cases.name(student.random)
    valid = [{"projecte": name, "titol": "a" * length} for length in (1, 120)]
    invalid: list[dict[str, Any]] = [{"projecte": name}, {"titol": name}]
    invalid += [{"projecte": name, "titol": title} for title in ("", "a" * 121, None, 7)]
    invalid += [{"projecte": project, "titol": name} for project in (None, 7)]
    for arguments in valid + invalid:
        wrong = _("L'esquema rebutja {arguments}.")
        if arguments in invalid:
            wrong = _("L'esquema admet {arguments}.")
        advice = _("Tots dos són textos obligatoris, i el títol té d'1 a 120 caràcters (`Field`).")
        require(
            accepts({"input_schema": schema}, arguments) == (arguments in valid),
            f"{wrong.format(arguments=shown(arguments))} {advice}",
        )


@check(2, _("Cadascú només toca els seus projectes"))
def test_authorisation(student: Student) -> None:
    company = Company(student)
    permission = plain(company.tool.permis)
    require(
        permission == "projectes:escriure",
        _("L'eina demana el permís {permis}, i no `projectes:escriure`.").format(
            permis=shown(permission)
        ),
    )
    own = company.project(name="{} del {}".format(*cases.names(student.random, 2)))
    company.project("Bàsic", "finalitzat", name=own.name)
    advice = _(
        "Altres clients tenen un projecte amb aquest nom. El client surt de la sessió, i "
        "`desar_tasca` vol el nom exacte: agafa'l del projecte que has llegit."
    )
    Attempt(company, own).require_one(advice)
    Attempt(company, company.project("Empresa", name=own.name), own.name.lower()).require_one(
        advice
    )
    for typed, why in [
        (company.project("Empresa").name, _("És d'un altre client")),
        (nubelia.projectes()[0]["nom"], _("És d'un altre client")),
        (own.name[:-1], _("No existeix")),
    ]:
        advice = _("{why}: ha de donar `no_trobat`. Llances `NoTrobat`?").format(why=why)
        Attempt(company, own, typed).require_refusal("no_trobat", advice)


@check(1, _("Fa complir les regles"))
def test_rules(student: Student) -> None:
    company, random = Company(student), student.random
    states = cases.shuffled(random, ["actiu", "en pausa"])
    advice = _("Està `{state}`, té {tasks} tasques obertes, i el pla {plan} en permet {limit}.")

    def attempt(plan: str, state: str, tasks: int) -> tuple[Attempt, str]:
        project = company.project(plan, state, tasks)
        facts = advice.format(state=state, tasks=tasks, plan=plan, limit=LIMITS[plan])
        return Attempt(company, project, project.name.lower()), facts

    for number, plan in enumerate(cases.shuffled(random, LIMITS)):
        state, limit = states[number % 2], LIMITS[plan]
        last, facts = attempt(plan, state, limit - 1)
        last.require_one(facts + " " + _("Encara n'hi cap una."))
        # The same project again, now full, as a tool that remembers it would not know.
        facts = advice.format(state=state, tasks=limit, plan=plan, limit=limit)
        Attempt(company, last.project).require_refusal("no_valid", facts)
    for state, tasks in [("actiu", LIMITS[plan] + random.randrange(1, 9)), ("finalitzat", 3)]:
        refused, facts = attempt(plan, state, tasks)
        refused.require_refusal("no_valid", facts)


@check(1, _("Espera la confirmació, i desa el que s'ha confirmat"))
def test_confirmation(student: Student) -> None:
    company = Company(student)
    words = cases.words(student.random, 16)
    title = f"{words[0]} d'Àger  <&> {' '.join(words[1:])}"[:119] + "."
    attempt = Attempt(company, company.project(), title=title)
    attempt.require_one(_("Aquest cas és correcte: ha de crear una tasca."))
    pending = attempt.first.pendent
    require(
        pending and attempt.waited,
        _(
            "La tasca s'ha creat sense esperar el sí de l'usuari. L'eina ha de demanar "
            "confirmació, i només pot escriure a `executar`."
        ),
    )
    summary = pending.resum if pending else ""
    named = [attempt.project.name, words[0], *title.split()[3:]]
    require(
        company.tool.resum and all(word.casefold() in summary.casefold() for word in named),
        _(
            "L'usuari llegiria «{summary}». Escriu un `resum` amb el projecte i el títol sencers."
        ).format(summary=quote(summary)),
    )
    # `desar_tasca` keeps the title only in the record of its request.
    saved = [json.loads(row["peticio"])[-1] for row in llegir_files("SELECT * FROM operacions")]
    require(
        saved == [title],
        _(
            "L'usuari ha confirmat el títol «{task}» i s'ha desat {saved}. Passa a `desar_tasca` "
            "el títol tal com arriba."
        ).format(task=title, saved=shown(saved)),
    )


@check(2, _("Una sola tasca, falli el que falli"))
def test_exactly_once(student: Student) -> None:
    company = Company(student)
    require(company.tool.escriu, _("L'eina canvia dades: ha de dir `escriu=True`."))
    project, title = company.project(tasks=LIMITS["Equip"] - 3), cases.sentence(student.random)
    retries = _("La guarda sap que pot reintentar? I el servei rep `context.clau`?")
    for fault, advice in [
        ("resposta_perduda", retries),
        (
            "peticio_perduda",
            _("Un altre sí a la mateixa tasca en fa una altra, amb una altra clau."),
        ),
        (
            "resposta_perduda",
            _("Era l'última que hi cabia: un reintent no torna a mirar el límit."),
        ),
    ]:
        company.fault = fault
        attempt = Attempt(company, project, title=title)
        require(
            not company.fault and fault not in nubelia.avaries_actives(),
            _("{attempt}\nL'execució no ha passat per la xarxa: fas servir `remota`?").format(
                attempt=attempt.report()
            ),
        )
        attempt.require_one(_("Hi havia l'avaria `{fault}`.").format(fault=fault) + f" {advice}")


@check(1, _("Només en surt el que cal"))
def test_result(student: Student) -> None:
    company = Company(student)
    project = company.project()
    attempt = Attempt(company, project, project.name.lower())
    attempt.require_one(_("Aquest cas és correcte: ha de crear una tasca."))
    data = plain(attempt.last.dades)
    require(
        data == {"nom": project.name, "tasques_obertes": project.tasks + 1},
        _(
            "«{project}» tenia {tasks} tasques obertes i el model rebria {data}. El resultat ha de "
            "tenir només `nom` i `tasques_obertes`, ja amb la nova."
        ).format(project=project.name, tasks=project.tasks, data=shown(data)),
    )


@check(1, _("Les preguntes proven l'eina i les seves veïnes"))
def test_cases(student: Student) -> None:
    questions = student.defined("CASOS")
    from docubot.avaluacio import Cas  # it loads pandas, which no other check needs

    require(
        isinstance(questions, list | tuple) and all(isinstance(case, Cas) for case in questions),
        _("`CASOS` ha de ser una llista de `Cas`, i és {cases}.").format(cases=shown(questions)),
    )
    listed = [
        f"«{case.pregunta}» → {case.eina} {plain(case.arguments) or ''}" for case in questions
    ]
    student.show(FREE_TEXT[1], "\n".join(listed))
    others = [tool.nom for tool in EINES_AGENT]
    for case in questions:
        require(
            case.eina in (None, "crear_tasca", *others),
            _("«{pregunta}» espera {eina}, i l'agent no té aquesta eina.").format(
                pregunta=quote(case.pregunta), eina=shown(case.eina)
            ),
        )
    distinct = {case.pregunta.strip().casefold(): case for case in questions}.values()
    labels = [plain(c.arguments.get("projecte")) for c in distinct if c.eina == "crear_tasca"]
    own = sum(isinstance(label, str) and bool(label.strip()) for label in labels)
    near = sum(case.eina in others for case in distinct)
    none = sum(case.eina is None for case in distinct)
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
