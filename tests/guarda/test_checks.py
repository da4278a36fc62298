"""Declaring a tool, and the stages before and after execution."""

import json
import subprocess
import sys
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import reduce
from typing import Any

import httpx2
import pytest
from anthropic import BadRequestError
from guarda.bank import Bank, tool
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    computed_field,
    create_model,
    field_validator,
)

from docubot import MODEL, crear_client
from docubot.errors import ErrorEina
from docubot.guarda import ETAPES, Guarda, NoValid, Usuari, comparar_contractes
from docubot.guarda.etapes import Etapes


class Line(BaseModel):
    title: str


class Basket(BaseModel):
    """For programmers."""

    lines: list[Line]
    day: date | None = None


def test_the_schema_is_closed_inlined_and_keeps_a_field_called_title():
    schema = tool(arguments=Basket).definicio["input_schema"]
    assert schema.keys() == {"type", "properties", "required", "additionalProperties"}
    assert schema["properties"]["lines"]["items"] == {
        "type": "object",
        "properties": {"title": {"type": "string"}},
        "required": ["title"],
        "additionalProperties": False,
    }


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class Tree(BaseModel):
    children: list["Tree"]


@pytest.mark.parametrize("hole", [dict, dict[str, Any], Any, list, list[dict], Open, Open | None])
def test_a_result_with_room_for_undeclared_fields_cannot_be_declared(hole):
    with pytest.raises(ValueError, match="sense declarar"):
        tool(resultat=create_model("Result", data=(hole, ...)))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"nom": "cancel·lar"}, "ASCII"),
        ({"arguments": create_model("A", número=(int, ...))}, "accents"),
        ({"arguments": Tree}, "cicles"),
        ({"arguments": list[Line]}, "model de pydantic"),
        ({"resultat": list[dict]}, r"list\[dict\] deixaria"),
        ({"arguments": create_model("A", m=(dict[str, int], ...)), "strict": True}, "strict"),
        ({"intents": 0}, "intent"),
        ({"arguments": create_model("A", client=(int, ...))}, "de la sessió"),
    ],
)
def test_a_bad_declaration_fails_at_once(changes, message):
    with pytest.raises(ValueError, match=message):
        Bank(**changes)


@pytest.mark.parametrize(
    "name", ["usuari", "user", "user_id", "userID", "usuario", "id_usuario", "client", "tenantId"]
)
def test_no_tool_asks_the_model_who_is_calling_in_any_language(name):
    by_name = create_model("A", **{name: (str, ...)})
    by_alias = create_model("A", who=(str, Field(alias=name)))
    for arguments in (by_name, by_alias):
        with pytest.raises(ValueError, match=f"«{name}».*camps_de_sessio"):
            Bank(arguments=arguments)


def test_a_real_client_argument_works_with_the_advice_of_its_error():
    arguments = create_model("A", client=(str, ...), user_note=(str, ""))
    tools = [
        tool(arguments=arguments, resultat=arguments, executar=lambda a, _: a, propietari=None)
    ]
    options = {"usuaris": Bank().users.get, "auditoria": None}
    with pytest.raises(ValueError, match=r"camps_de_sessio=\['usuari', 'clau_idempotencia'\]"):
        Guarda(tools, **options)
    guard = Guarda(tools, camps_de_sessio=["usuari", "clau_idempotencia"], **options)
    assert guard.proposar(guard.obrir_sessio("ann"), "pay", {"client": "X"}).dades["client"] == "X"


@pytest.mark.parametrize("writes", [True, False])
@pytest.mark.parametrize("hook", ["executar", "propietari", "regles"])
def test_the_error_that_part_one_teaches_keeps_its_text(hook, writes):
    def refuse(*_):
        raise ErrorEina("No such pet.")

    result = Bank(escriu=writes, **{hook: refuse}).propose()
    assert (result.estat, result.missatge) == ("no_valid", "No such pet.")


def test_an_error_that_only_wraps_a_lost_reply_does_not_deny_the_write():
    def wrap():
        raise ErrorEina("The bank is silent.") from TimeoutError()

    result = Bank(wrap).propose()
    assert result.estat == "desconegut" and "The bank is silent." in result.missatge


@dataclass
class Pet:
    name: str


@pytest.mark.parametrize(
    ("declared", "reply", "seen"),
    [
        (list[Line], [{"title": "a", "pin": "secret"}], [{"title": "a"}]),
        (list[Line], [], []),
        (list[Pet], [{"name": "Rex", "pin": "secret"}], [{"name": "Rex"}]),
        (dict[str, float], {"EUR": 1, "USD": 1.1}, {"EUR": 1.0, "USD": 1.1}),
        (dict[str, Line], {"a": {"title": "a", "pin": "secret"}}, {"a": {"title": "a"}}),
        (create_model("Rates", rates=(dict[str, float], ...)), {"rates": {}}, {"rates": {}}),
        (Line | None, None, None),
        (int, 0, 0),
    ],
    ids=str,
)
def test_a_result_can_be_any_type_that_says_what_it_holds(declared, reply, seen):
    bank = Bank(lambda: reply, resultat=declared)
    for _first_and_stored in range(2):
        content = json.loads(bank.propose(id_crida="t").contingut)
        assert content == {"estat": "completat", "dades": seen}
    assert comparar_contractes(bank.tool.contracte(), bank.tool.contracte()) == []


def test_a_failure_is_not_a_list_or_a_map():
    for declared, reply in [
        (dict[str, str], {"error": "db down"}),
        (list[Found], [{"error": "db down"}]),
        (list[Found], {"error": "db down"}),
    ]:
        result = Bank(lambda r=reply: r, resultat=declared, escriu=False).propose()
        assert result.estat == "no_disponible" and "db down" not in result.contingut


def test_two_tools_cannot_share_a_name():
    with pytest.raises(ValueError, match="dues eines"):
        Guarda([tool(), tool()], usuaris={}.get, auditoria=None)


def test_the_stages_run_in_the_published_order(monkeypatch):
    order = []
    for name in ETAPES:
        real = getattr(Etapes, name)
        monkeypatch.setattr(Etapes, name, lambda s, c, f=real: (order.append(c.etapa), f(s, c)))
    assert Bank().propose().estat == "completat"
    assert tuple(order) == ETAPES


def test_a_tool_not_granted_is_neither_offered_nor_run_nor_revealed():
    bank = Bank()
    bank.session = bank.guard.obrir_sessio("ann", eines=[])
    assert bank.guard.definicions(bank.session) == []
    assert bank.propose().contingut == bank.guard.proposar(bank.session, ["x"], {}).contingut
    assert (bank.propose().etapa, bank.attempts) == ("nom", [])


def test_a_session_gets_only_the_tools_that_its_user_may_use():
    bank = Bank()
    bank.users["eve"] = Usuari("eve", "acme", set())
    assert [bank.guard.obrir_sessio(u).eines for u in ("ann", "eve", None)] == [
        {"pay"},
        set(),
        set(),
    ]
    with pytest.raises(ValueError, match="pya"):
        bank.guard.obrir_sessio("ann", eines=["pya"])


def test_permissions_written_as_one_string_are_refused():
    with pytest.raises(TypeError, match="conjunt"):  # "pay" in "payments:read" would be true
        Usuari("eve", "acme", "payments:read")


def test_losing_a_permission_stops_the_tool_but_leaves_the_definitions_alone():
    bank = Bank()
    offered = bank.guard.definicions(bank.session)
    bank.users["ann"] = replace(bank.users["ann"], permisos=set())
    assert bank.propose().codi == "sense_permis"
    del bank.users["ann"]
    assert bank.propose().codi == "no_autenticat"
    assert bank.guard.definicions(bank.session) == offered != []


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({}, "«euros» hi falta"),
        ({"euros": "10"}, "nombre enter"),
        ({"euros": True}, "nombre enter"),
        ({"euros": 501}, "com a màxim 500"),
        ({"euros": 1, "speed": "Urgent"}, "'normal' o 'urgent'"),
        ({"euros": 1, "approved": True}, "«approved» no és cap argument"),
        ({"euros": float("inf")}, "JSON"),
        ({"euros": 1, "\ud800": 1}, "format"),
        ({"euros": object()}, "JSON"),
        ('{"euros": 1}', "objecte"),
        ({"euros": 1, "account": "x" * 10**7}, "massa llargs"),
        ({"euros": reduce(lambda inner, _: [inner], range(50), [])}, "massa nivells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_shape_is_refused_with_its_cause(arguments, says):
    bank = Bank()
    result = bank.propose(arguments)
    assert (result.estat, result.etapa, bank.attempts) == ("no_valid", "forma", [])
    assert says in result.contingut.encode().decode()


def test_nested_arguments_are_as_strict_and_json_dates_are_dates():
    bank = Bank(arguments=Basket, propietari=None, executar=lambda a, _: {"euros": a.day.day})
    assert bank.propose({"lines": [], "day": "2027-03-09"}).dades == {"euros": 9}
    assert "lines.0.free" in bank.propose({"lines": [{"title": "a", "free": 1}]}).missatge


@pytest.mark.parametrize(
    ("error", "shown"), [(ValueError("not on Sundays"), True), (KeyError("not on Sundays"), False)]
)
def test_a_validators_refusal_is_passed_on_and_its_crash_is_not(error, shown):
    class Checked(BaseModel):
        euros: int = Field()

        @field_validator("euros")
        @classmethod
        def known(cls, value):
            raise error

    result = Bank(arguments=Checked).propose()
    assert result.estat == ("no_valid" if shown else "no_disponible")
    assert ("«euros» no és vàlid: not on Sundays" in result.contingut) == shown
    assert ("Sundays" in result.contingut) == shown


def test_identity_fields_are_ignored():
    bank = Bank()
    assert (
        bank.propose({"euros": 1, "usuari": "bob", "clau_idempotencia": "k"}).estat == "completat"
    )
    assert bank.propose({"euros": 1, "account": "B", "client": "other"}).estat == "no_trobat"
    assert "k" not in bank.keys


def test_someone_elses_resource_reads_exactly_as_a_missing_one():
    def rule(payment, context):
        raise NoValid(f"{payment.account} is frozen")

    bank = Bank(regles=rule)
    foreign, missing = (bank.propose({"euros": 1, "account": a}, id_crida="t") for a in "BZ")
    assert foreign.tool_result() == missing.tool_result()
    assert json.loads(foreign.contingut)["estat"] == "no_trobat"


@pytest.mark.parametrize("hook", ["propietari", "regles", "resum"])
def test_a_check_that_crashes_lets_nothing_through(hook, caplog):
    def crash(*_):
        raise KeyError("secret")

    bank = Bank(**{hook: crash}, confirmacio=True)
    result = bank.propose()
    assert (result.estat, bank.attempts) == ("no_disponible", [])
    assert isinstance(result.excepcio, KeyError) and "KeyError" in caplog.text
    assert "secret" not in result.contingut + repr(result) + caplog.text


def test_a_rule_that_returns_false_instead_of_raising_does_not_pass():
    bank = Bank(regles=lambda *_: False)
    assert (bank.propose().estat, bank.attempts) == ("no_disponible", [])


def test_undeclared_fields_are_dropped_at_every_level():
    class Secretive(Line):
        pin: str = "secret"

    raw = {"lines": [{"title": "a", "pin": "secret"}, Secretive(title="b")], "pin": "secret"}
    result = Bank(lambda: raw, resultat=Basket).propose()
    assert result.tool_result().keys() == {"type", "tool_use_id", "content"}
    assert result.contingut == (
        '{"estat":"completat","dades":{"lines":[{"title":"a"},{"title":"b"}],"day":null}}'
    )


@pytest.mark.parametrize("reply", [None, {"error": "secret"}, {"euros": "secret"}, "secret"])
def test_a_read_that_breaks_its_contract_gives_no_data(reply):
    result = Bank(lambda: reply, escriu=False).propose()
    assert (result.estat, result.tool_result()["is_error"]) == ("no_disponible", True)
    assert "secret" not in result.contingut


def test_the_guard_stands_alone_and_a_hung_tool_does_not_block_exit():
    program = """
import sys, threading
from docubot.guarda import *
hang = Eina(nom="h", descripcio="", arguments=SenseArguments, resultat=SenseArguments, permis="p",
    executar=lambda *_: threading.Event().wait(), propietari=None, escriu=False, temps_limit=0.01)
guard = Guarda([hang], usuaris=lambda u: Usuari(u, 1, {"p"}), auditoria=None)
print(guard.proposar(guard.obrir_sessio("a"), "h", {}).estat)
print(*sorted({m.split(".")[1] for m in sys.modules if m.startswith(("anthropic.", "docubot."))}))
"""
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60
    )
    assert run.stdout.split() == ["no_disponible", "editions", "errors", "guarda"], run.stderr


class UserOut(BaseModel):
    name: str


class UserInDB(UserOut):
    model_config = ConfigDict(extra="allow")
    password_hash: str = "secret"

    @computed_field
    def token(self) -> str:
        return "secret"


class Polymorphic(UserOut):
    model_config = ConfigDict(polymorphic_serialization=True)


class PolymorphicInDB(Polymorphic):
    password_hash: str = "secret"


@pytest.mark.parametrize(
    ("declared", "row"),
    [(UserOut, UserInDB(name="a", pin="secret")), (Polymorphic, PolymorphicInDB(name="a"))],
)
def test_a_subclass_gives_only_what_the_declared_class_has(declared, row):
    assert Bank(lambda: row, resultat=declared).propose().dades == {"name": "a"}
    for holder in (declared, declared | None, declared | Line):
        team = create_model("Team", boss=(holder, ...))
        for reply in ({"boss": row}, team(boss=row)):
            assert Bank(lambda r=reply: r, resultat=team).propose().dades == {"boss": {"name": "a"}}


class Found(BaseModel):
    lines: list[Line] = []
    text: str = ""


@pytest.mark.parametrize(("writes", "state"), [(False, "no_disponible"), (True, "desconegut")])
@pytest.mark.parametrize(
    "reply",
    [
        {"error": "db down"},
        {"detail": "db down"},
        {"lines": [], "errors": ["db down"]},
        httpx2.Response(500, text="db down"),
        OSError("db down"),
    ],
    ids=repr,
)
def test_a_failure_is_not_an_empty_result(reply, writes, state):
    result = Bank(lambda: reply, resultat=Found, escriu=writes).propose()
    assert result.estat == state and "db down" not in result.contingut


@pytest.mark.parametrize("reply", [{}, Found(), {"lines": []}, {"lines": [], "error": None}])
def test_an_empty_result_is_a_result(reply):
    assert Bank(lambda: reply, resultat=Found).propose().dades == {"lines": [], "text": ""}


def test_a_declared_error_field_is_data():
    job = create_model("Job", error=(str, ...))
    assert Bank(lambda: {"error": "disk"}, resultat=job).propose().dades == {"error": "disk"}


@pytest.mark.parametrize(("writes", "state"), [(False, "no_disponible"), (True, "completat")])
def test_a_huge_result_is_replaced_by_its_size(writes, state):
    result = Bank(lambda: {"text": "x" * 10**6}, resultat=Found, escriu=writes).propose()
    assert result.estat == state and len(result.contingut) < 200
    assert "el màxim és 50000" in result.contingut


def test_a_huge_refusal_is_cut():
    assert len(Bank(NoValid("x" * 10**6)).propose().missatge) == 2000


def test_a_refusal_says_that_an_object_was_needed():
    result = Bank(arguments=Basket, propietari=None).propose({"lines": ['{"title": "a"}']})
    assert "«lines.0» ha de ser un objecte" in result.missatge


class Bounded(BaseModel):
    euros: int = Field(ge=1, le=500, description="Amount.")
    rate: float | None = Field(None, gt=0, multiple_of=0.5)
    lines: list[Line] = Field([], min_length=2)
    price: Decimal = Decimal(0)
    day: date | None = None


def test_a_strict_tool_is_accepted_by_the_api_and_keeps_its_bounds():
    def send(definition):
        messages = [{"role": "user", "content": "hola"}]
        client = crear_client(guio=["Hola."])
        client.messages.create(model=MODEL, max_tokens=99, messages=messages, tools=[definition])

    with pytest.raises(BadRequestError, match="not supported"):
        send(tool(arguments=Bounded).definicio | {"strict": True})
    bank = Bank(arguments=Bounded, strict=True, propietari=None)
    [definition] = bank.guard.definicions(bank.session)
    send(definition)
    assert definition["strict"] is True
    assert definition["input_schema"]["properties"]["euros"] == {
        "type": "integer",
        "description": "Amount. (maximum: 500, minimum: 1)",
    }
    assert "com a màxim 500" in bank.propose({"euros": 501}).missatge


@pytest.mark.parametrize(
    ("pattern", "sent"),
    [
        (r"\S", False),
        (r"^\S+$", False),
        ("[a-z]+", False),
        ("(?i)^a$", False),
        (r"^[a-z]\.$", True),
    ],
)
def test_a_pattern_that_local_servers_refuse_is_described_and_still_enforced(pattern, sent):
    bank = Bank(arguments=create_model("A", code=(str, Field(pattern=pattern))), propietari=None)
    where = {"pattern": pattern} if sent else {"description": f"(pattern: {pattern})"}
    assert bank.tool.definicio["input_schema"]["properties"]["code"] == {"type": "string"} | where
    assert bank.propose({"code": " "}).codi == "string_pattern_mismatch"
