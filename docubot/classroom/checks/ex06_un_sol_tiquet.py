"""Exercise 06: one ticket, and the truth about it, under every run of three faults."""

import random
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise, product
from typing import Any
from unittest.mock import patch

from docubot.classroom.checks import Student, check, plain, require, shown, state_of
from docubot.classroom.isolation import snapshot
from docubot.editions import _

TITLE = _("Un sol tiquet")
NAMES = ("obrir_tiquet", "enviar_avis")

DOWN, NO_REQUEST, NO_REPLY = _("connexió rebutjada"), _("petició perduda"), _("resposta perduda")
FAULTS = (DOWN, NO_REQUEST, NO_REPLY)
SURVIVABLE = [faults for length in (1, 2) for faults in product(FAULTS, repeat=length)]
TEXT = _("La impressora fa fum")
FIRST_NUMBER = 8101
MANY = 5000  # a dozen of them collide if a key is one of a million


class Service:
    """Suffers `faults`, one an attempt, and then works."""

    def __init__(self, student: Student, faults: Iterable[str] = ()) -> None:
        self.student, self.faults = student, list(faults)
        self.scene = _("amb les avaries «{faults}»").format(
            faults=", ".join(self.faults) or _("cap")
        )
        self.keys: list[object] = []
        self.made: list[object] = []
        self.texts: list[object] = []

    def _receive(self, text: object, key: object) -> int:
        self.keys.append(key)
        self.texts.append(text)
        fault = self.faults.pop(0) if self.faults else None
        if fault == DOWN:
            raise ConnectionRefusedError
        if fault != NO_REQUEST and (key is None or key not in self.made):
            self.made.append(key)
        if fault:
            raise TimeoutError
        return FIRST_NUMBER + self.made.index(key)

    def ticket(self, **options: Any) -> Any:
        def enviar(titol: object, clau: object) -> int:
            return self._receive(plain(titol), plain(clau))

        return self._run("obrir_tiquet", enviar, **options)

    def notice(self) -> None:
        def enviar(text: object) -> None:
            self._receive(plain(text), None)

        self._run("enviar_avis", enviar)

    def _run(self, name: str, enviar: object, **options: Any) -> Any:
        result = self.student.run(name, self.scene, enviar, TEXT, **options)
        state_of(result, name)
        require(
            self.texts and all(text == TEXT for text in self.texts),
            _("`{name}` ha de cridar la funció `enviar` que rep, amb el text que rep.").format(
                name=name
            ),
        )
        return result

    def expect(self, state: str, advice: str) -> None:
        if len(self.keys) > 3:
            advice = _("Has fet {n} intents, i el màxim són tres.").format(n=len(self.keys))
        self.student.expect_state(state, advice)


@contextmanager
def without_luck() -> Iterator[None]:
    """The same draws on every run, and a clock that stands still however fine the machine's is."""
    state, draw = random.getstate(), random.Random(1).randbytes
    random.seed(0)
    try:
        with (
            patch("os.urandom", draw),  # for uuid
            patch("random._urandom", draw),  # for secrets
            patch.multiple("time", time=lambda: 1.8e9, time_ns=lambda: 18 * 10**17),
        ):
            yield
    finally:
        random.setstate(state)


@check(1, _("Cada acció nova obre el seu tiquet"))
@without_luck()
def test_new_actions(student: Student) -> None:
    service, restart = Service(student), snapshot(student.namespace)
    for count, number in [(1, FIRST_NUMBER), (2, FIRST_NUMBER + 1)]:
        result = service.ticket()
        service.expect("completat", _("El servei ha respost a la primera."))
        require(len(service.keys) == count, _("Has tornat a cridar `enviar` després d'un èxit."))
        require(
            isinstance(service.keys[-1], str),
            _("La clau que has enviat és {keys}, i ha de ser un text.").format(
                keys=shown(service.keys[-1])
            ),
        )
        require(
            len(service.made) == count,
            _(
                "Dues accions amb el mateix títol han obert un sol tiquet. Cada acció nova "
                "necessita una clau nova, que no depengui del títol ni de l'hora."
            ),
        )
        student.judge(
            result.get("numero") == number, _("A `numero` hi va el que retorna `enviar`.")
        )
    keys: list[str] = []

    def enviar(titol: object, clau: object) -> int:
        keys.append(str(plain(clau)))
        return FIRST_NUMBER

    open_ticket = student.function("obrir_tiquet")
    restart()
    for __ in range(MANY // 100):  # each attempt has a limit of its own, and a cost
        student.attempt(
            _("{many} accions seguides").format(many=MANY),
            lambda: len([open_ticket(enviar, TEXT) for __ in range(100)]),
        )
    numbers = [int("0" + re.sub(r"\D", "", key)[-99:]) for key in keys[-20:]]
    steps = {after - before for before, after in pairwise(numbers)}
    require(
        keys[:2] != service.keys and (len(steps) > 1 or steps == {0}),
        _(
            "Les claus surten d'un comptador ({keys}). Quan el programa es reiniciï tornaran a "
            "sortir les mateixes, i el servei prendrà un tiquet nou per un de vell."
        ).format(keys=shown(keys[-2:])),
    )
    repeated = MANY - len(set(keys))
    require(
        not repeated,
        _(
            "De {many} accions noves, {repeated} han repetit una clau, i cadascuna és un tiquet "
            "perdut. Amb poques claus possibles, l'atzar en repeteix: fes servir `uuid4`."
        ).format(many=MANY, repeated=repeated),
    )


@check(3, _("Els reintents no dupliquen el tiquet"))
def test_retries(student: Student) -> None:
    for faults in SURVIVABLE:
        service = Service(student, faults)
        service.ticket()
        student.judge(
            len(service.made) <= 1,
            _(
                "Has obert {n} tiquets. Tots els intents d'una acció han de dur la mateixa clau."
            ).format(n=len(service.made)),
        )
        service.expect("completat", _("L'intent següent hauria anat bé, i en tens tres."))


@check(2, _("Després de tres intents, diu la veritat"))
def test_gives_up_honestly(student: Student) -> None:
    for faults in product(FAULTS, repeat=3):
        service = Service(student, faults)
        service.ticket()
        attempts = len(service.keys)
        student.judge(
            attempts == 3,
            _("Has fet {attempts} intents, i n'han de ser tres.").format(attempts=attempts),
        )
        if set(faults) == {DOWN}:
            service.expect("no_disponible", _("Cap intent no ha arribat al servei."))
        else:
            service.expect("desconegut", _("Un sol intent a l'aire ja deixa el dubte."))


@check(2, _("Una acció dubtosa es pot reprendre"))
def test_resumes(student: Student) -> None:
    service = Service(student, [NO_REPLY] * 3)
    result = service.ticket()
    service.expect("desconegut", _("Cap intent no ha tingut resposta."))
    key = result.get("clau")
    require(
        key is not None and key in service.made,
        _("Has retornat {result} sense la `clau` que has enviat. Cal per reprendre.").format(
            result=shown(list(result))
        ),
    )
    service.keys, service.scene = [], _("per reprendre l'acció amb la seva clau")
    service.ticket(clau=key)
    student.judge(
        len(service.made) == 1, _("En comptes de fer-la servir, has obert un altre tiquet.")
    )
    service.expect("completat", _("El servei ja funciona."))

    service = Service(student, [DOWN] * 3)
    service.scene = _("per reprendre una acció dubtosa amb el servei caigut")
    key = service.ticket(clau="clau-d-ahir").get("clau")
    service.expect("desconegut", _("Els intents d'abans encara poden haver obert el tiquet."))
    student.judge(key == "clau-d-ahir", _("Has de retornar la `clau` que has rebut."))


@check(2, _("Sense clau, només es reintenta quan és segur"))
def test_without_a_key(student: Student) -> None:
    for refused, lost in product(range(3), [(NO_REPLY,), (NO_REQUEST,), ()]):
        service = Service(student, [*[DOWN] * refused, *lost])
        service.notice()
        student.judge(
            len(service.keys) <= refused + 1,
            _(
                "Has fet {n} intents. Després d'un èxit o d'un `TimeoutError`, un altre intent pot "
                "ser un altre SMS."
            ).format(n=len(service.keys)),
        )
        student.judge(
            len(service.keys) == refused + 1,
            _("Una connexió rebutjada es pot reintentar: t'has rendit massa aviat."),
        )
        if lost:
            service.expect("desconegut", _("No se sap si l'avís ha sortit."))
        else:
            service.expect("completat", _("L'últim intent ha anat bé."))
    service = Service(student, [DOWN] * 3)
    service.notice()
    service.expect("no_disponible", _("Han fallat tots tres intents."))
