"""Runs an exercise's checks on the names that a student has defined."""

import threading
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import CodeType, FunctionType
from typing import NoReturn

from docubot.classroom.catalog import Exercise, find
from docubot.classroom.checks.student import Student
from docubot.classroom.checks.verdict import Check, Verdict
from docubot.classroom.isolation import Namespace, borrowed, ignore, simulated, snapshot, unattended
from docubot.classroom.report import Result, make_result
from docubot.classroom.watchdog import Stopped, Watchdog
from docubot.editions import _
from docubot.errors import ErrorDocuBot

UNREADABLE = _(
    "No he sabut llegir el que ha donat el teu codi ({}). Compara'n la forma amb la que demana "
    "l'enunciat."
)
STOPPED = _("El teu codi s'hi encalla, gasta massa recursos o fa caure Python, i l'he aturat.")

PUBLIC_SEED = "docubot"

_in_use = threading.Lock()


def mark(
    exercise_id: str | int,
    namespace: Namespace,
    begin: Callable[[str], bool] = lambda __: True,
    called: Callable[[], None] = ignore,
    *,
    seed: str = "",
) -> Result:
    """The mark that the globals of a notebook earn. They are left as they were.

    `begin` is told each check's id before it runs. If it says no, that check fails unrun.
    `called` runs as soon as each call to the student's code ends.
    A check must pass on the cases of the public seed, and on those of `seed` if there is one.
    """
    exercise = find(exercise_id)
    checks = load_checks(exercise)
    if _in_use.locked():
        raise ErrorDocuBot(_("Ja hi ha una comprovació en marxa: treu `comprovar` de la funció."))
    faults: list[str] = []  # the course's own, which leave no mark at all
    texts: dict[str, str] = {}  # what the checks show to the instructor
    watchdog = Watchdog(called)
    with _in_use, watchdog, simulated(faults), unattended(namespace, _refuse_input):
        seeds = [f"{each}/{exercise.id}" for each in (PUBLIC_SEED, seed) if each]
        run = partial(_run, namespace, watchdog, snapshot(namespace), seeds, texts)
        verdicts = [run(c) if begin(c.id) else Verdict("failed", STOPPED) for c in checks]
    if faults:
        raise ErrorDocuBot(
            _("Les comprovacions de l'exercici {id} no s'han pogut executar: {faults}").format(
                id=exercise.id, faults=faults[0]
            )
        )
    rows = [
        {"id": c.id, "title": c.title, "maximum": c.points, "status": v.status, "message": v.text}
        for c, v in zip(checks, verdicts, strict=True)
    ]
    return make_result(exercise.id, namespace.get("ALUMNE"), rows, namespace | texts)


def load_checks(exercise: Exercise) -> tuple[Check, ...]:
    """A fault in them is their author's, and is never told as the student's or the machine's."""
    try:
        module = import_module(f"docubot.classroom.checks.{exercise.checks.stem}")
    except Exception as error:
        raise ErrorDocuBot(
            _("No puc carregar {name}: {error!r}.").format(name=exercise.checks.name, error=error)
        ) from error
    checks = tuple(value for value in vars(module).values() if isinstance(value, Check))
    if (total := sum(check.points for check in checks)) != exercise.maximum:
        raise ErrorDocuBot(
            _(
                "Les comprovacions de {name} sumen {total} punts, i n'han de sumar {maximum}."
            ).format(name=exercise.checks.name, total=total, maximum=exercise.maximum)
        )
    return checks


def _run(
    namespace: Namespace,
    watchdog: Watchdog,
    restore: Callable[[], None],
    seeds: list[str],
    texts: dict[str, str],
    check: Check,
) -> Verdict:
    def attempt(student: Student) -> Verdict:
        with borrowed(namespace, restore):
            try:
                check.run(student)
            except Verdict as verdict:  # anybody can raise one, so none can pass a check
                return Verdict("pending" if verdict.status == "pending" else "failed", verdict.text)
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                return Verdict("failed", UNREADABLE.format(type(error).__name__))
        return Verdict("passed", "")

    for seed in seeds:
        new_student = partial(Student, namespace, watchdog, f"{seed}/{check.id}")
        student = new_student()
        verdict = attempt(student)
        for label, text in student.for_the_instructor.items():
            texts.setdefault(label, text)  # the public seed's, which the student has seen too
        if verdict.status != "passed" or not student.used_seed:
            break
    own = [v for v in namespace.values() if type(v) is FunctionType and v.__globals__ is namespace]
    # Tracing is too slow for every run.
    if verdict.status == "failed" and student.returned and any(_catches(f.__code__) for f in own):
        student = new_student(traced=True)
        attempt(student)
        return Verdict("failed", "\n".join([*student.hidden[-1:], verdict.text]))
    return verdict


def _catches(code: CodeType) -> bool:
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return bool(code.co_exceptiontable) or any(map(_catches, inner))


def _refuse_input(*args: object, **options: object) -> NoReturn:
    raise Stopped(
        _(
            "crida `input()`, i mentre es comprova no hi ha ningú per respondre. Les dades han "
            "d'arribar pels paràmetres"
        )
    )
