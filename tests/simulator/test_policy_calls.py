"""Which calls the policy makes."""

import json
import re
import runpy
from pathlib import Path

import jsonschema_rs
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docubot.eines import EINA_CONSULTAR_PROJECTE
from docubot.prompts import CATEGORIES, SYSTEM_DOCUBOT, prompt_classificacio
from docubot.simulator import policy
from docubot.simulator.policy import decide
from docubot.simulator.policy.lexicon import language_of

ROOT = Path(__file__).parents[2]
THIN = {**EINA_CONSULTAR_PROJECTE, "description": "Consulta un projecte"}


def tool(name, description="", required=None, **properties):
    schema = {"type": "object", "properties": properties}
    schema["required"] = list(properties) if required is None else required
    return {"name": name, "description": description, "input_schema": schema}


def reply(question, **request):
    return decide({"messages": [{"role": "user", "content": question}], **request})


def inputs(question, *tools, **request):
    return [b["input"] for b in reply(question, tools=list(tools), **request) if "input" in b]


def forcing(definition):
    return {"tool_choice": {"type": "tool", "name": definition["name"]}}


@pytest.mark.parametrize("opening", ["fes-me un resum de", "hazme un resumen de"])
def test_asking_for_a_summary_is_no_order_to_create(opening):
    assert inputs(f"{opening} Boreal", EINA_CONSULTAR_PROJECTE) == [{"nom": "Boreal"}]


@pytest.mark.parametrize("description", ["Dona la previsió del temps.", "Eina molt útil i ràpida"])
def test_an_unrelated_description_routes_no_better_than_a_thin_one(description):
    assert inputs("com va Cierzo?", {**THIN, "description": description}) == []


def test_a_lone_tool_is_not_guessed_for_a_name_of_another_kind():
    described = {**THIN, "description": "Retorna l'estat i el responsable d'un projecte."}
    assert inputs("qui és el responsable d'Atlas?", described) == [{"nom": "Atlas"}]
    assert inputs("quina és la capital de França?", described) == []


TRIAGE = tool(
    "triar",
    required=["categoria", "urgent"],
    categoria={"enum": list(CATEGORIES)},
    urgent={"type": "boolean"},
    projecte={"type": "string", "description": "El projecte que s'hi esmenta."},
)
DELETE = tool("esborrar_fitxer", "Esborra un fitxer.", ruta={"type": "string"})


ACCURACY = runpy.run_path(str(ROOT / "benchmarks/policy_accuracy.py"))


def test_the_working_questions_get_the_right_calls():
    cases = list(ACCURACY["cases"](ROOT / "benchmarks/questions/working.toml"))
    assert len(cases) > 100
    assert [case.question for case in cases if ACCURACY["verdict"](case) != "right"] == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "no em deixa facturar les hores del projecte Boreal",
            {"categoria": "facturacio", "urgent": False, "projecte": "Boreal"},
        ),
        ("no puc entrar al meu compte, és urgent", {"categoria": "compte", "urgent": True}),
        ("l'aplicació es penja, però no és urgent", {"categoria": "altres", "urgent": False}),
        ("bon dia", {"categoria": "altres", "urgent": False}),
    ],
)
def test_a_forced_call_takes_the_choice_that_is_named_or_else_other(message, expected):
    assert inputs(message, TRIAGE, **forcing(TRIAGE)) == [expected]


@pytest.mark.parametrize(
    ("clause", "calls"),
    [("No la facis servir per arxivar ni exportar.", 0), ("No la facis servir si no toca.", 1)],
)
def test_a_when_not_clause_rules_out_what_it_names_and_no_more(clause, calls):
    described = {**THIN, "description": f"Consulta l'estat d'un projecte. {clause}"}
    for question in ("com puc exportar el projecte Atlas?", "com s'arxiva un projecte com Cierzo?"):
        assert len(inputs(question, described)) == calls
    assert inputs("com va Atlas?", described) == [{"nom": "Atlas"}]


def test_a_name_does_not_make_up_for_a_nonsense_description():
    assert inputs("quins projectes tinc?", tool("llistar_projectes", "bla bla bla")) == []
    assert inputs("quins projectes tinc?", tool("llistar_projectes", "Llista projectes")) == [{}]


def test_it_holds_nothing_of_the_course():
    files = [p for p in Path(policy.__file__).parent.rglob("*") if p.suffix in (".py", ".toml")]
    text = "\n".join(path.read_text("utf-8") for path in files)
    text = text.replace("from docubot.ordres import ordre", "")  # how to get a real model
    names = r"nubelia|atlas|boreal|cierzo|safir|docubot|(consultar|llistar|crear|cercar)_[a-z]"
    assert len(files) > 10
    assert not re.findall(names, text, re.IGNORECASE)
    assert "from .." not in text


def test_a_thin_description_misses_and_calls_needlessly():
    assert inputs("com va Cierzo?", THIN) == []
    assert inputs("com puc arxivar el projecte Atlas?", THIN) != []
    assert inputs("com va Cierzo?", EINA_CONSULTAR_PROJECTE) == [{"nom": "Cierzo"}]
    assert inputs("com puc arxivar el projecte Atlas?", EINA_CONSULTAR_PROJECTE) == []


def test_a_when_not_clause_counts_against():
    without = EINA_CONSULTAR_PROJECTE["description"].split("No la facis")[0]
    question = "com puc exportar el projecte Atlas?"
    assert inputs(question, {**THIN, "description": without}) == [{"nom": "Atlas"}]
    assert inputs(question, EINA_CONSULTAR_PROJECTE) == []


def test_tool_choice():
    question, project = "com van Atlas i Boreal?", EINA_CONSULTAR_PROJECTE
    one = {"type": "auto", "disable_parallel_tool_use": True}
    assert inputs(question, project) == [{"nom": "Atlas"}, {"nom": "Boreal"}]
    assert inputs(question, project, tool_choice=one) == [{"nom": "Atlas"}]
    assert inputs(question, project, tool_choice={"type": "none"}) == []
    assert inputs("bon dia", DELETE, project, tool_choice={"type": "any"}) == [{"nom": "<UNKNOWN>"}]


@pytest.mark.parametrize(
    "question",
    [
        "no esborris el fitxer a.txt",
        "com s'esborra el fitxer a.txt?",
        "s'ha esborrat el fitxer a.txt?",
        "en Pau va esborrar el fitxer a.txt",
        "should I delete the file a.txt?",
        "did you delete the file a.txt",
        "I never asked you to delete the file a.txt",
        "¿qué pasa si borro el archivo a.txt?",
        "vull saber si puc esborrar el fitxer a.txt",
        "esborra la comanda 12",
    ],
)
def test_nothing_is_destroyed_without_an_order(question):
    assert inputs("pots esborrar el fitxer a.txt?", DELETE) == [{"ruta": "a.txt"}]
    assert inputs(question, DELETE) == []


@pytest.mark.parametrize(
    "question",
    [
        "quin rol té la Núria?",
        "la Núria és editora?",
        "no facis editora la Núria",
        "com es canvia el rol de la Núria a editora?",
    ],
)
def test_nothing_is_changed_for_a_question_or_a_refusal(question):
    roles = {"enum": ["lector", "editor"]}
    change = tool("canviar_rol", "Canvia el rol d'un usuari.", usuari={"type": "string"}, rol=roles)
    order = "canvia el rol de la Núria a editora"
    assert inputs(order, change) == [{"usuari": "Núria", "rol": "editor"}]
    assert inputs(question, change) == []


@pytest.mark.parametrize(
    ("question", "amounts"),
    [
        ("fes una factura de 1.250 euros", [1250]),
        ("fes una factura de 7,145 euros", [7.145]),
        ("make an invoice for 1,250 euros", [1250]),
        ("make an invoice for 7.145 euros", [7.145]),
        ("fes una factura", []),
    ],
)
def test_an_amount_is_read_as_its_language_writes_it(question, amounts):
    invoice = tool("crear_factura", "Emet una factura.", euros={"type": "number"})
    assert inputs(question, invoice) == [{"euros": amount} for amount in amounts]


@pytest.mark.parametrize(
    ("name", "description", "message"),
    [
        ("cancel_order", "Cancel an order.", "order 5512"),
        ("delete_attachment", "Deletes an attachment.", "attach 5512"),
        ("anullar_pagament", "Anul·la un pagament.", "paga el 5512"),
        ("retornar_llibre", "Retorna un llibre a la biblioteca.", "consulta el llibre 5512"),
        ("report_damage", "Reports a problem with a bike.", "where is bike 5512?"),
        ("approve_expense", "Aprova una despesa.", "was expense 5512 approved?"),
    ],
)
def test_a_write_is_not_ordered_by_the_noun_in_its_name(name, description, message):
    assert inputs(message, tool(name, description, id={"type": "integer"})) == []


def test_a_product_is_not_given_to_a_tool_that_adds():
    numbers = dict.fromkeys("ab", {"type": "number"})
    add = tool("sumar", "Calcula la suma de dos nombres.", **numbers)
    assert inputs("quant és 17 més 3?", add) == [{"a": 17, "b": 3}]
    assert inputs("quant és 17 per 3?", add) == []


def test_a_number_outside_an_enum_is_not_passed_on():
    die = tool("tirar_dau", "Tira un dau.", cares={"type": "integer", "enum": [6, 20]})
    assert inputs("tira un dau de 20 cares", die) == [{"cares": 20}]
    assert inputs("tira un dau de 7 cares", die) == []


def test_a_made_up_number_is_a_multiple_within_its_bounds():
    size = {"type": "integer", "minimum": 12, "multipleOf": 5}
    tools = [tool("get_box", "Gets a box.", ["size"], size=size)]
    messages = [{"role": "user", "content": "hello"}]
    [call] = decide({"tools": tools, "messages": messages, "tool_choice": {"type": "any"}})
    assert call["input"] == {"size": 15}


def test_no_part_of_an_optional_object_is_made_up():
    sizes = dict.fromkeys(["width", "height"], {"type": "integer"})
    size = {"type": "object", "properties": sizes, "required": list(sizes)}
    book = tool("book_room", "Books a room.", ["room_id"], room_id={"type": "integer"}, size=size)
    assert inputs("book room 4", book) == [{"room_id": 4}]
    assert inputs("book room 4 with width 3", book) == []


def test_an_order_that_answers_our_question_is_read_as_an_order():
    ticket = tool("crear_tiquet", "Obre un tiquet de suport.", titol={"type": "string"})
    turns = ["obre un tiquet", "Quin títol hi poso?", "obre un tiquet: no puc entrar"]
    roles = ["user", "assistant", "user"]
    messages = [{"role": role, "content": text} for role, text in zip(roles, turns, strict=True)]
    [call] = decide({"tools": [ticket], "messages": messages})
    assert call["input"] == {"titol": "no puc entrar"}


def test_an_apostrophe_does_not_make_catalan_english():
    assert language_of("la data d'entrega d'Atlas, Boreal i Cierzo", default="en") == "ca"
    assert language_of("I'd like Anna's tasks", default="ca") == "en"


def test_a_prompt_that_names_a_tool_steers_to_it():
    opaque = tool("eina_x", ciutat={"type": "string"})
    assert inputs("Girona", opaque) == []
    assert inputs("fes servir l'eina eina_x amb Girona", opaque) == [{"ciutat": "Girona"}]
    assert inputs("Girona", opaque, system="Fes servir l'eina eina_x.") == [{"ciutat": "Girona"}]
    assert inputs("Girona", opaque, system="Only use the eina_x tool.") == [{"ciutat": "Girona"}]
    assert inputs("Girona", opaque, system="No facis servir l'eina eina_x.") == []


def test_a_prompt_that_allows_only_the_documentation_is_obeyed():
    [block] = reply("com va Atlas?", tools=[EINA_CONSULTAR_PROJECTE], system=SYSTEM_DOCUBOT)
    assert "només puc fer servir la documentació" in block["text"]


def test_a_relative_date_needs_to_know_today():
    booking = tool("reservar_sala", "Reserva una sala.", dia={"type": "string", "format": "date"})
    question = "reserva la sala per demà"
    assert inputs(question, booking) == []
    assert inputs(question, booking, system="Avui és 2027-02-28.") == [{"dia": "2027-03-01"}]


def test_json_asked_for_in_prose_comes_in_a_fence():
    [block] = reply(prompt_classificacio("no em deixa facturar les hores del projecte Boreal"))
    fenced = block["text"].split("```json")[1].removesuffix("```")
    assert json.loads(fenced) == {"categoria": "facturacio", "projecte": "Boreal"}


LEAVES = st.sampled_from(
    [
        {"type": "string"},
        {"type": "string", "minLength": 12, "maxLength": 20},
        {"type": "string", "pattern": r"^[A-Z]{2}-\d{3}(x|y)?$"},
        *({"type": "string", "format": f} for f in ("date", "time", "date-time", "email", "uuid")),
        {"type": "integer", "minimum": 5, "maximum": 9},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        {"type": "boolean"},
        {"type": "null"},
        {"enum": ["alta", "baixa"]},
        {"enum": [1, 2]},
        {"const": "fix"},
        {"$ref": "#/$defs/Lloc"},
    ]
)
NAMES = st.sampled_from(["nom", "data", "hora", "text", "id", "correu", "quantitat", "moneda"])


def objects(children):
    return st.dictionaries(NAMES, children, max_size=4).map(
        lambda fields: {"type": "object", "properties": fields, "required": list(fields)[::2]}
    )


SCHEMAS = st.recursive(
    LEAVES,
    lambda children: (
        objects(children)
        | children.map(lambda item: {"type": "array", "items": item, "minItems": 1})
        | children.map(lambda item: {"anyOf": [item, {"type": "null"}]})
    ),
    max_leaves=6,
)
PIECES = "Atlas 3 7 2,5 AB-123 «hola» a@b.cat demà 2027-01-31 10:30 alta i no euros : ? l' \ud800"
TEXTS = st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=4), max_size=10).map(" ".join)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(objects(SCHEMAS), TEXTS)
def test_strict_tools_and_output_formats_get_valid_values(schema, text):
    place = {"type": "object", "properties": {"ciutat": {"type": "string"}}, "required": ["ciutat"]}
    schema = schema | {"$defs": {"Lloc": place}}
    validator = jsonschema_rs.Draft202012Validator(schema, validate_formats=True)
    strict = {"name": "anotar", "strict": True, "input_schema": schema}
    [block] = reply(text, output_config={"format": {"type": "json_schema", "schema": schema}})
    values = [json.loads(block["text"]), *inputs(text, strict, **forcing(strict))]
    assert len(values) > 1
    for value in values:
        validator.validate(json.loads(json.dumps(value).replace("\\ud800", "?")))


@pytest.mark.parametrize("filler", ["bla ", "1 ", "«", "<docs>", "A, ", "9", "a."])
def test_a_question_after_a_huge_text_is_still_read(filler):
    text = f"{filler * 200_000}\nquantes tasques obertes té el projecte Atlas?"
    assert {"nom": "Atlas"} in inputs(text, EINA_CONSULTAR_PROJECTE, **forcing(THIN))
