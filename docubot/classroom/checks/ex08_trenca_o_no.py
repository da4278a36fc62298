"""Exercise 08: breaking changes, and the ambiguous tool. No constant passes a check."""

from copy import deepcopy
from typing import Any

from docubot.classroom.checks import Student, check, require, shown
from docubot.editions import _

TITLE = _("Trenca o no trenca?")
NAMES = ("canvi_trenca", "eina_ambigua")

Schema = dict[str, Any]
Line = dict[str, Any]

TEXT, INTEGER, NUMBER = {"type": "string"}, {"type": "integer"}, {"type": "number"}
RETIRED = TEXT | {"deprecated": True}


def schema(*required: str, **fields: Schema) -> Schema:
    return {"type": "object", "properties": fields} | (
        {"required": [*required]} if required else {}
    )


def classify(student: Student, *cases: tuple[str, Schema, Schema, bool]) -> None:
    for change, before, after, breaks in cases:
        verdict = student.call("canvi_trenca", deepcopy(before), deepcopy(after))
        student.judge(verdict in (True, False), _("Ha de retornar `True` o `False`."))
        require(
            verdict == breaks,
            _(
                "Si {change}, el canvi {valor}, i has dit `{verdict}`.\n"
                "Abans: `{before}`\n"
                "Ara: `{after}`"
            ).format(
                change=change,
                valor=_("trenca") if breaks else _("no trenca"),
                verdict=verdict,
                before=before,
                after=after,
            ),
        )


def field_change(change: str, old: Schema, new: Schema, breaks: bool) -> Any:
    """The field is neither first nor last, so a loop that returns early misses it."""
    return change, schema(a=TEXT, b=old, c=TEXT), schema(a=TEXT, b=new, c=TEXT), breaks


@check(2, _("Camps nous i camps obligatoris"))
def test_required(student: Student) -> None:
    one: Schema = {"sala": TEXT}
    two: Schema = {"sala": TEXT, "hora": INTEGER | {"maximum": 23}}
    classify(
        student,
        (_("no canvia res"), schema("sala", **one), schema("sala", **one), False),
        (_("hi ha un camp nou opcional"), schema(**one), schema(**two), False),
        (_("hi ha un camp nou obligatori"), schema(**one), schema("hora", **two), True),
        (_("un camp passa a ser obligatori"), schema("sala", **two), schema("hora", **two), True),
        (_("un camp passa a ser opcional"), schema("sala", **one), schema(**one), False),
        (
            _("només canvia l'ordre"),
            schema("sala", "hora", **two),
            schema("hora", "sala", **two),
            False,
        ),
    )


@check(2, _("Camps que desapareixen"))
def test_removed(student: Student) -> None:
    retired = schema(fax=RETIRED, sala=TEXT)
    classify(
        student,
        (_("desapareix un camp sense avís"), schema(fax=TEXT), schema(), True),
        (_("un camp canvia de nom"), schema(fax=TEXT), schema(telefon=TEXT), True),
        (_("desapareix un camp opcional amb `deprecated`"), retired, schema(sala=TEXT), False),
        (_("un camp es marca amb `deprecated`"), schema(fax=TEXT), schema(fax=RETIRED), False),
        (_("el camp que desapareix era obligatori"), schema("fax", fax=RETIRED), schema(), True),
        (_("`deprecated` era `False`"), schema(fax=TEXT | {"deprecated": False}), schema(), True),
        (_("desapareixen dos camps i només un avisava"), retired, schema(), True),
    )


@check(2, _("Tipus, valors i límits"))
def test_values(student: Student) -> None:
    two, three = TEXT | {"enum": ["s", "m"]}, TEXT | {"enum": ["l", "m", "s"]}
    low, high = INTEGER | {"maximum": 0}, INTEGER | {"maximum": 9}
    classify(
        student,
        field_change(_("canvia la descripció"), TEXT, TEXT | {"description": _("La sala.")}, False),
        field_change(_("un text passa a ser un enter"), TEXT, INTEGER, True),
        field_change(_("un enter passa a ser un text"), INTEGER, TEXT, True),
        field_change(_("un text passa a `number`"), TEXT, NUMBER, True),
        field_change(
            _("un camp amb `deprecated` canvia de tipus"), RETIRED, RETIRED | INTEGER, True
        ),
        field_change(_("`integer` passa a `number`"), INTEGER, NUMBER, False),
        field_change(_("`number` passa a `integer`"), NUMBER, INTEGER, True),
        field_change(_("l'`enum` guanya un valor"), two, three, False),
        field_change(_("l'`enum` perd un valor"), three, two, True),
        field_change(_("l'`enum` canvia un valor"), two, TEXT | {"enum": ["s", "x", "l"]}, True),
        field_change(_("apareix un `enum`"), TEXT, two, True),
        field_change(_("desapareix l'`enum`"), two, TEXT, False),
        field_change(_("el `maximum` puja"), low, high, False),
        field_change(_("el `maximum` baixa"), high, low, True),
        field_change(_("apareix un `maximum`"), INTEGER, high, True),
        field_change(_("desapareix el `maximum`"), high, INTEGER, False),
        field_change(_("el tipus s'eixampla i el `maximum` baixa"), high, low | NUMBER, True),
    )


def lines(count: int, tool: str | None, stage: str | None, *fields: str, v: int = 1) -> list[Line]:
    line = {"eina": tool, "versio": v if tool else None, "etapa": stage}
    return [line | {"camps": list(fields)} for _ in range(count)]


def booking(calls: int = 12) -> list[Line]:
    """4 of the calls have a bad shape, mostly in `durada`."""
    return [
        *lines(1, "reservar", "forma", "sala"),
        *lines(1, "reservar", "forma", "sala", "durada"),
        *lines(2, "reservar", "forma", "assistents", "durada"),
        *lines(calls - 4, "reservar", None),
    ]


def diagnose(student: Student, log: list[Line], expected: Any, scene: str) -> None:
    for ordered in (log, log[::-1]):
        found = student.run(
            "eina_ambigua", _("amb un registre on {scene}").format(scene=scene), deepcopy(ordered)
        )
        pair = tuple(found) if isinstance(found, list) else found
        student.judge(pair == expected, _("Esperava {expected}.").format(expected=shown(expected)))


@check(2, _("Troba l'eina i el camp per la proporció de rebutjos de forma"))
def test_finds_the_tool(student: Student) -> None:
    busy = lines(9, "convidar", "forma", "correu") + lines(51, "convidar", None)
    answer = ("reservar", "durada")
    diagnose(student, booking(), answer, _("hi ha una sola eina, i rebutjos amb més d'un camp"))
    diagnose(student, busy + booking(), answer, _("una eina en falla 9 de 60 i l'altra, 4 de 12"))
    denied = lines(12, "expulsar", "autoritzacio") + lines(1, "expulsar", "forma", "qui")
    scene = _("una eina té molts rebutjos, però d'autorització i no de forma")
    diagnose(student, denied + busy, ("convidar", "correu"), scene)
    broken = lines(6, "reservar", "regles", "sala")
    diagnose(
        student, broken + booking(), answer, _("els rebutjos d'altres etapes també duen `camps`")
    )


@check(2, _("No es deixa enganyar pel soroll"))
def test_ignores_noise(student: Student) -> None:
    answer = ("reservar", "durada")
    rare = lines(9, "imprimir", "forma", "copies")
    diagnose(student, rare + booking(), answer, _("una eina falla sempre, però només té 9 crides"))
    diagnose(student, booking(10), answer, _("l'eina té exactament 10 crides"))
    old = lines(40, "imprimir", "forma", "copies") + lines(20, "reservar", "forma", "sala")
    current = lines(10, "imprimir", None, v=2) + [line | {"versio": 3} for line in booking()]
    diagnose(student, old + current, answer, _("els pitjors rebutjos són de versions antigues"))
    new = lines(20, "imprimir", None) + lines(3, "imprimir", "forma", "copies", v=2)
    diagnose(student, new + booking(), answer, _("la versió nova d'una eina només té 3 crides"))
    healthy = lines(15, None, "nom") + lines(10, "reservar", None)
    diagnose(student, healthy, None, _("no hi ha cap rebuig de forma"))
    diagnose(student, [], None, _("no hi ha cap línia"))
