"""Exercise 06: one ticket, and the truth about it, under every run of three faults."""

from collections.abc import Iterable, Iterator
from itertools import product, takewhile
from typing import Any

from docubot.classroom.checks import Student, cases, check, plain, require, shown, state_of
from docubot.classroom.checks.restart import restarted
from docubot.editions import _

TITLE = _("Un sol tiquet")
NAMES = ("obrir_tiquet", "enviar_avis")

DOWN, NO_REQUEST, NO_REPLY = _("connexió rebutjada"), _("petició perduda"), _("resposta perduda")
FAULTS = (DOWN, NO_REQUEST, NO_REPLY)
SURVIVABLE = [faults for length in (0, 1, 2) for faults in product(FAULTS, repeat=length)]
FATAL = list(product(FAULTS, repeat=3))
SAME_TITLE = _("La impressora fa fum")
MANY = 5000  # a dozen of them collide if a key is one of a million
BATCH = 250
LUCK = 2  # draws in which six hexadecimal digits collide, as they do half of the time
SAME_KEY = _(
    "Dues accions amb el mateix títol han obert un sol tiquet. Cada acció nova "
    "necessita una clau nova, que no depengui del títol ni de l'hora."
)


class Service:
    """Suffers `faults`, one an attempt, and then works."""

    def __init__(self, student: Student, faults: Iterable[str], text: str, number: int) -> None:
        self.student = student
        self.faults = list(faults)
        self.text = text
        self.number = number  # of the first ticket that it opens
        self.scene = _("amb les avaries «{faults}»").format(
            faults=", ".join(self.faults) or _("cap")
        )
        self.keys: list[object] = []  # one for each attempt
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
        return self.number + self.made.index(key)

    def ticket(self, **options: Any) -> Any:
        def enviar(titol: object, clau: object) -> int:
            return self._receive(plain(titol), plain(clau))

        return self._run("obrir_tiquet", enviar, **options)

    def notice(self) -> None:
        def enviar(text: object) -> None:
            self._receive(plain(text), None)

        self._run("enviar_avis", enviar)

    def _run(self, name: str, enviar: object, **options: Any) -> Any:
        result = self.student.run(name, self.scene, enviar, self.text, **options)
        state_of(result, name)
        require(
            self.texts and all(text == self.text for text in self.texts),
            _("`{name}` ha de cridar la funció `enviar` que rep, amb el text que rep.").format(
                name=name
            ),
        )
        return result

    def expect(self, state: str, advice: str) -> None:
        if len(self.keys) > 3:
            advice = _("Has fet {n} intents, i el màxim són tres.").format(n=len(self.keys))
        self.student.expect_state(state, advice)

    def require_attempts(self, expected: int) -> None:
        self.student.judge(
            len(self.keys) == expected,
            _(
                "Intents que has fet: {made}. N'esperava {expected}: fins a tres, i cap més "
                "després d'un èxit."
            ).format(made=len(self.keys), expected=expected),
        )

    def require_ticket(self, result: Any, attempts: int) -> None:
        self.expect("completat", _("L'intent següent hauria anat bé, i en tens tres."))
        self.require_attempts(attempts)
        self.student.judge(
            result.get("numero") == self.number, _("A `numero` hi va el que retorna `enviar`.")
        )


def services(student: Student, runs: Iterable[tuple[str, ...]]) -> Iterator[Service]:
    """One for each run of faults, with a fresh text and number."""
    random = student.random
    text = f" Món: {cases.sentence(random) * 8}"
    for position, faults in enumerate(cases.shuffled(random, runs)):
        number = random.randint(1, 99_999) if faults else 0  # zero is a number too
        yield Service(student, faults, f"{text} {position} ", number)


def new_keys(student: Student, count: int, luck: int) -> list[str]:
    """The keys of the first `count` actions after a restart, all in the same instant."""
    keys: list[str] = []

    def enviar(titol: object, clau: object) -> int:
        keys.append(str(clau))
        return len(keys)

    def open_batch() -> None:
        for __ in range(BATCH):
            open_ticket(enviar, SAME_TITLE)

    with restarted(student, "obrir_tiquet", luck):
        open_ticket = student.function("obrir_tiquet")
        for __ in range(count // BATCH):  # each attempt has a time limit of its own
            student.attempt(_("{many} accions seguides").format(many=count), open_batch)
    return keys


@check(1, _("Cada acció nova obre el seu tiquet"))
def test_new_actions(student: Student) -> None:
    """It draws nothing from the seed: a weak key must collide, or not, under all alike."""
    earlier: list[object] = []
    for faults in [(), (NO_REPLY,) * 3, (DOWN,) * 3, ()]:
        service = Service(student, faults, SAME_TITLE, 1)
        service.ticket()
        key = service.keys[0]
        require(
            isinstance(key, str),
            _("La clau que has enviat és {key}, i ha de ser un text.").format(key=shown(key)),
        )
        earlier.append(key)
    service.expect("completat", _("El servei ha respost a la primera."))

    before = new_keys(student, MANY, LUCK)
    require(len(set(before)) > 1, SAME_KEY)
    repeated = len(before) - len(set(before))
    require(
        not repeated,
        _(
            "De {many} accions noves, {repeated} han repetit una clau, i cadascuna és un tiquet "
            "perdut. Amb poques claus possibles, l'atzar en repeteix: fes servir `uuid4`."
        ).format(many=MANY, repeated=repeated),
    )
    # Only now: those four keys came from real chance, and a weak one may have met by accident.
    require(len(set(earlier)) == len(earlier), SAME_KEY)
    again = sorted(set(before) & set(new_keys(student, BATCH, LUCK + 1)))
    require(
        not again,
        _(
            "Quan el programa es reiniciï tornaran a sortir les mateixes claus ({keys}), i el "
            "servei prendrà un tiquet nou per un de vell. Ni un comptador ni el rellotge no "
            "ho eviten: cal l'atzar."
        ).format(keys=shown(again[:2])),
    )


@check(3, _("Els reintents no dupliquen el tiquet"))
def test_retries(student: Student) -> None:
    for service in services(student, SURVIVABLE):
        attempts = len(service.faults) + 1
        result = service.ticket()
        student.judge(
            all(key == service.keys[0] for key in service.keys) and len(service.made) <= 1,
            _("Pots duplicar el tiquet. Tots els intents d'una acció han de dur la mateixa clau."),
        )
        service.require_ticket(result, attempts)


@check(2, _("Després de tres intents, diu la veritat"))
def test_gives_up_honestly(student: Student) -> None:
    for service in services(student, FATAL):
        none_arrived = set(service.faults) == {DOWN}
        service.ticket()
        service.require_attempts(3)
        if none_arrived:
            service.expect("no_disponible", _("Cap intent no ha arribat al servei."))
        else:
            service.expect("desconegut", _("Un sol intent a l'aire ja deixa el dubte."))


@check(2, _("Una acció dubtosa es pot reprendre"))
def test_resumes(student: Student) -> None:
    for service in services(student, FATAL):
        result = service.ticket()
        student.judge(
            result["estat"] != "desconegut" or all(k == result.get("clau") for k in service.keys),
            _("Hi falta la `clau` que has enviat a tots els intents. Cal per reprendre."),
        )
    for service in services(student, SURVIVABLE + FATAL):
        key = cases.name(student.random)
        attempts = len(service.faults) + 1
        service.scene = _("per reprendre l'acció de la clau `{key}`, {scene}").format(
            key=key, scene=service.scene
        )
        result = service.ticket(clau=key)
        student.judge(
            all(sent == key for sent in service.keys),
            _("En comptes de fer-la servir, has obert un altre tiquet."),
        )
        if attempts <= 3:
            service.require_ticket(result, attempts)
        else:
            service.expect("desconegut", _("Els intents d'abans poden haver obert el tiquet."))
            service.require_attempts(3)
            student.judge(result.get("clau") == key, _("Has de retornar la `clau` que has rebut."))


@check(2, _("Sense clau, només es reintenta quan és segur"))
def test_without_a_key(student: Student) -> None:
    for service in services(student, SURVIVABLE + FATAL):
        faults = list(service.faults)
        refused = len(list(takewhile(DOWN.__eq__, faults)))
        service.notice()
        if refused == 3:
            service.expect("no_disponible", _("Han fallat tots tres intents."))
            service.require_attempts(3)
            continue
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
        if refused < len(faults):
            service.expect("desconegut", _("No se sap si l'avís ha sortit."))
        else:
            service.expect("completat", _("L'últim intent ha anat bé."))
