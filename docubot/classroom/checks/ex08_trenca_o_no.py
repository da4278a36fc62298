"""Exercise 08: schema changes and audit logs, each built around the answer that it must get."""

import json
from collections import Counter
from itertools import cycle, product
from random import Random
from typing import Any, NamedTuple

from docubot.classroom.checks import Student, cases, check, require, shown
from docubot.editions import _

TITLE = _("Trenca o no trenca?")
NAMES = ("canvi_trenca", "eina_ambigua")

Json = dict[str, Any]

TEXT: Json = {"type": "string"}
INTEGER: Json = {"type": "integer"}
RETIRED = TEXT | {"deprecated": True}
REQUIRED = {"required": True}  # a note on a field, which `schema` moves to its place
TYPES = ("string", "integer", "number", "boolean")


class Change(NamedTuple):
    """What happens to one field. `None` stands for a field that is not there."""

    what: str
    old: Json | None
    new: Json | None
    breaks: bool

    def plus(self, other: "Change") -> "Change":
        """Both changes, to the same field."""
        old, new = (self.old or {}) | (other.old or {}), (self.new or {}) | (other.new or {})
        return Change(
            f"{self.what}; {other.what}".strip("; "), old, new, self.breaks or other.breaks
        )


def harmless(what: str, old: Json | None, new: Json | None) -> Change:
    return Change(what, old, new, breaks=False)


def breaking(what: str, old: Json | None, new: Json | None) -> Change:
    return Change(what, old, new, breaks=True)


def schema(random: Random, fields: dict[str, Json | None]) -> Json:
    present = {name: dict(field) for name, field in fields.items() if field}
    required = [name for name, field in present.items() if field.pop("required", False)]
    whole: Json = {"type": "object", "properties": present}
    if required or random.random() < 0.3:
        whole["required"] = cases.shuffled(random, required)
    return whole


def classify(student: Student, groups: list[list[Change]]) -> None:
    """Each group is the changes to one schema, in the order of its fields."""
    random = student.random
    pool = cases.words(random, 12)
    for group in sorted(cases.shuffled(random, groups), key=len):  # a simple failure first
        fields = list(zip(random.sample(pool, len(group)), group, strict=True))
        before = json.dumps(schema(random, {name: change.old for name, change in fields}))
        after = json.dumps(schema(random, {name: change.new for name, change in fields[::-1]}))
        scene = _("amb dos esquemes")
        verdict = student.run("canvi_trenca", scene, json.loads(before), json.loads(after))
        student.judge(isinstance(verdict, bool), _("Ha de retornar `True` o `False`."))
        require(
            verdict == any(change.breaks for change in group),
            _(
                "Has dit `{verdict}` d'aquest canvi: {changes}.\nAbans: `{before}`\nAra: `{after}`"
            ).format(
                verdict=verdict,
                changes="; ".join(c.what for c in group if c.what) or _("no canvia res"),
                before=before,
                after=after,
            ),
        )


def in_company(changes: list[Change]) -> list[list[Change]]:
    """Each change alone and among fields that stay, and each harmless one beside any other."""
    optional, required = harmless("", TEXT, TEXT), harmless("", TEXT | REQUIRED, TEXT | REQUIRED)
    groups = [[change] for change in changes]
    groups += [[required, change, optional, required] for change in changes]
    breaks = cycle([change for change in changes if change.breaks])
    for change in changes:
        if not change.breaks:
            groups += [[change, next(breaks)], [next(breaks), change]]
    return groups


@check(2, _("Camps nous i camps obligatoris"))
def test_required(student: Student) -> None:
    limited = INTEGER | {"maximum": student.random.randrange(9, 99), "enum": [1, 2]}
    changes = []
    for field in (TEXT, RETIRED, limited):
        changes += [
            harmless("", field, field),
            harmless("", field | REQUIRED, field | REQUIRED),
            harmless(_("hi ha un camp nou opcional"), None, field),
            harmless(_("un camp passa a ser opcional"), field | REQUIRED, field),
            breaking(_("hi ha un camp nou obligatori"), None, field | REQUIRED),
            breaking(_("un camp passa a ser obligatori"), field, field | REQUIRED),
        ]
    pairs = [list(pair) for pair in product(changes[2:6], repeat=2)]
    classify(student, [[], *in_company(changes), *pairs])


@check(2, _("Camps que desapareixen"))
def test_removed(student: Student) -> None:
    unwarned = TEXT | {"deprecated": False}
    limited = RETIRED | {"enum": cases.words(student.random, 2)}
    retires = _("desapareix un camp opcional amb `deprecated`")
    vanishes = _("desapareix un camp sense avís")
    changes = [
        harmless(retires, RETIRED, None),
        harmless(retires, limited, None),
        harmless(_("un camp es marca amb `deprecated`"), TEXT, RETIRED),
        harmless(_("un camp perd el `deprecated`"), RETIRED, TEXT),
        harmless(_("hi ha un camp nou opcional"), None, TEXT),
        breaking(vanishes, TEXT, None),
        breaking(vanishes, unwarned, None),
        breaking(vanishes, TEXT | {"description": "deprecated"}, None),
        breaking(_("desapareix un camp obligatori"), TEXT | REQUIRED, None),
        breaking(_("desapareix un camp obligatori"), RETIRED | REQUIRED, None),
    ]
    pairs = [list(pair) for pair in product([changes[0], *changes[4:6]], repeat=2)]
    classify(student, in_company(changes) + pairs)


def type_change(old: str, new: str) -> Change:
    what = _("`{old}` passa a `{new}`").format(old=old, new=new) if old != new else ""
    allowed = [(kind, kind) for kind in TYPES] + [("integer", "number")]
    return Change(what, {"type": old}, {"type": new}, breaks=(old, new) not in allowed)


def enum_changes(a: Any, b: Any, c: Any, kept: Any) -> list[Change]:
    def enum(*values: Any) -> Json:
        return {"enum": [*values, kept]}

    return [
        harmless(_("l'`enum` canvia d'ordre"), enum(a, b), enum(b, a)),
        harmless(_("l'`enum` guanya un valor"), enum(b), enum(a, b)),
        harmless(_("desapareix l'`enum`"), enum(a), {}),
        breaking(_("l'`enum` perd un valor"), enum(a, b), enum(b)),
        breaking(_("l'`enum` canvia un valor"), enum(b, a), enum(b, c)),
        breaking(_("l'`enum` canvia un valor"), enum(a), enum(b, c)),
        breaking(_("apareix un `enum`"), {}, enum(a)),
    ]


def maximum_changes(low: float, high: float) -> list[Change]:
    lower, higher = {"maximum": low}, {"maximum": high}
    return [
        harmless(_("el `maximum` no canvia"), higher, higher),
        harmless(_("el `maximum` puja"), lower, higher),
        harmless(_("desapareix el `maximum`"), lower, {}),
        breaking(_("el `maximum` baixa"), higher, lower),
        breaking(_("apareix un `maximum`"), {}, lower),
    ]


@check(2, _("Tipus, valors i límits"))
def test_values(student: Student) -> None:
    random = student.random
    a, b, c = cases.words(random, 3)
    low, high = random.randrange(20, 99), random.randrange(100, 199)
    text, integer, number = (type_change(kind, kind) for kind in TYPES[:3])
    wider = type_change("integer", "number")
    described = harmless(_("canvia la descripció"), {"description": a}, {"description": b})
    enums, maximums = enum_changes(0, 3, 7, high), maximum_changes(low, high)

    changes = [text.plus(described), *(type_change(*pair) for pair in product(TYPES, TYPES))]
    changes += [text.plus(change) for change in enum_changes(a, b, a.upper(), c)]
    changes += [integer.plus(change) for change in maximums]
    groups = in_company(changes)

    limits = [(0, high), (-high, 0), (low + 0.25, low + 0.5), (high * 10**12, high * 10**13)]
    alone = [number.plus(change) for pair in limits for change in maximum_changes(*pair)]
    # One harmless change to a field must not hide another to the same field.
    alone += [wider.plus(change) for change in enums + maximums]
    alone += [integer.plus(enum).plus(maximum) for enum, maximum in product(enums[:4], maximums)]
    alone += [type_change("number", "integer").plus(change) for change in enums[:3] + maximums[:3]]
    retired = {"deprecated": True}
    for other in (
        described,
        harmless(_("el camp duu `deprecated`"), retired, retired),
        harmless(_("un camp passa a ser opcional"), REQUIRED, {}),
    ):
        worse = [type_change("string", "integer"), integer.plus(enums[3]), wider.plus(maximums[3])]
        alone += [change.plus(other) for change in worse]
    classify(student, groups + [[change] for change in alone])


def tally(log: list[Json]) -> str:
    return "".join(f"\n{count} × `{line}`" for line, count in Counter(map(str, log)).items())


class Audit:
    """Writes the lines of a log, with fresh names for its tools and fields."""

    def __init__(self, student: Student) -> None:
        self.student, self.random = student, student.random
        self.pool = cases.words(self.random, 14)
        self.rename()

    def rename(self) -> None:
        names = cases.shuffled(self.random, self.pool)
        self.worst, self.rival, self.third, self.field, self.decoy, *self.others = names

    def lines(
        self, count: int, tool: str | None, stage: str | None = None, version: int | None = 1
    ) -> list[Json]:
        """Calls that name the decoy field, if they were stopped."""
        fields = [self.decoy] if stage else []
        return [{"eina": tool, "versio": version, "etapa": stage, "camps": fields}] * count

    def calls(self, tool: str, misshapen: int, total: int, version: int = 1) -> list[Json]:
        """Only the worst tool's rejections name the field that is looked for."""
        rejected = self.lines(misshapen, tool, "forma", version)
        if tool == self.worst:
            rejected = [line | {"camps": [self.field]} for line in rejected]
        return rejected + self.lines(total - misshapen, tool, None, version)

    def diagnose(self, scene: str, *parts: list[Json], found: bool = True) -> None:
        log = [line for part in parts for line in part]
        expected = (self.worst, self.field) if found else None
        scene = _("amb un registre on {scene}").format(scene=scene)
        for ordered in (log, log[::-1], cases.shuffled(self.random, log)):
            fresh = [line | {"camps": list(line["camps"])} for line in ordered]
            answer = self.student.run("eina_ambigua", scene, fresh)
            pair = tuple(answer) if isinstance(answer, list) else answer
            if pair != expected:
                advice = _("Esperava {expected}. El registre duia aquestes línies:")
                self.student.judge(False, advice.format(expected=shown(expected)) + tally(log))


@check(2, _("Troba l'eina i el camp per la proporció de rebutjos de forma"))
def test_finds_the_tool(student: Student) -> None:
    log = Audit(student)
    for __ in range(3):  # with the names in other alphabetical orders
        log.rename()
        others = log.others
        # The field is never first, last or alone in a line, and its lines are all unlike.
        crowded = [[others[n], log.field, others[n + 3]] for n in range(3)]
        line = log.lines(1, log.worst, "forma")[0]
        log.diagnose(
            _("hi ha rebutjos amb més d'un camp"),
            log.lines(2, log.worst, "forma"),
            [line | {"camps": fields} for fields in crowded],
            log.lines(student.random.randrange(6, 12), log.worst),
        )
    scene = _("una eina en falla {bad} de {total}, i una altra, {rival_bad} de {rival_total}")
    for bad, total, rival_bad, rival_total in [
        (4, student.random.randrange(11, 20), 9, 60),
        (10, 31, 9, 28),
        (12, 12, 14, 15),
        (1, 120, 0, 12),
    ]:
        for __ in range(2):  # swapped, so that no order of the names settles a false tie
            log.worst, log.rival = log.rival, log.worst
            log.diagnose(
                scene.format(bad=bad, total=total, rival_bad=rival_bad, rival_total=rival_total),
                log.calls(log.rival, rival_bad, rival_total),
                log.calls(log.worst, bad, total),
            )
    log.diagnose(
        _("una eina falla menys sovint, però amb més camps a cada rebuig"),
        [line | {"camps": log.others} for line in log.lines(3, log.rival, "forma")],
        log.lines(9, log.rival),
        log.calls(log.worst, 4, 12),
    )
    for stage in ("autoritzacio", "regles", "confirmacio", "execucio"):
        log.diagnose(
            _("també hi ha rebutjos a l'etapa `{stage}`").format(stage=stage),
            log.calls(log.rival, 4, 11) + log.lines(20, log.rival, stage),
            log.calls(log.worst, 4, 6) + log.lines(6, log.worst, stage),
        )
        log.diagnose(
            _("també hi ha rebutjos a l'etapa `{stage}`").format(stage=stage),
            log.calls(log.rival, 4, 11) + log.lines(20, log.rival, stage),
            log.calls(log.worst, 4, 12),
        )


@check(2, _("No es deixa enganyar pel soroll"))
def test_ignores_noise(student: Student) -> None:
    log = Audit(student)
    old = student.random.randrange(1, 8)
    new = old + student.random.randrange(1, 3)
    log.diagnose(
        _("una eina falla sempre, però només té 9 crides"),
        log.calls(log.rival, 9, 9),
        log.calls(log.worst, 4, 12),
    )
    log.diagnose(_("l'eina té exactament 10 crides"), log.calls(log.worst, 3, 10))
    for first, last in [(old, new), (9, 10)]:
        log.diagnose(
            _("els pitjors rebutjos són de versions antigues"),
            log.calls(log.rival, 20, 20, first) + log.calls(log.rival, 0, 11, last),
            log.lines(15, log.worst, "forma", first) + log.calls(log.worst, 4, 12, last),
        )
    log.diagnose(
        _("una eina anava bé a la versió antiga, i ara no"),
        log.calls(log.worst, 0, 40, old) + log.calls(log.worst, 5, 12, new),
        log.calls(log.rival, 3, 12, new),
    )
    log.diagnose(
        _("la versió nova d'una eina només té 3 crides"),
        log.calls(log.rival, 18, 20, old) + log.calls(log.rival, 3, 3, new),
        log.calls(log.worst, 4, 12, old),
    )
    for stage, version in [("nom", None), ("forma", None), ("forma", old)]:
        log.diagnose(
            _("hi ha línies amb `eina` a `None`"),
            log.lines(15, None, stage, version),
            log.calls(log.worst, 4, 12),
        )
    log.diagnose(
        _("només té rebutjos de forma una eina amb poques crides"),
        log.calls(log.rival, 0, 12) + log.lines(12, log.third, "autoritzacio"),
        log.calls(log.worst, 5, 9),
        found=False,
    )
    log.diagnose(_("cap eina no arriba a 10 crides"), log.calls(log.worst, 5, 9), found=False)
    log.diagnose(_("no hi ha cap línia"), found=False)
