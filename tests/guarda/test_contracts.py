import json
from typing import Annotated, Literal

import pytest
from guarda.bank import tool
from pydantic import Field, create_model

from docubot.guarda import comparar_contractes, exigir_versio_nova


def breaks(before, after):
    changes = comparar_contractes(json.loads(json.dumps(before.contracte())), after.contracte())
    return any(change.trenca for change in changes) if changes else None


def model(**fields):
    return create_model("M", **fields)


def bounded(kind, **limits):
    return Annotated[kind, Field(**limits)]


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        (Literal["a", "b"], Literal["a", "b", "c"]),
        (Literal["a"], Literal["b", "a"]),
        (Literal["a", "b"], str),
        (Literal["a", "b"], Literal["a", "b"] | None),
        (int, float),
        (str, str | None),
        (bounded(int, le=5), bounded(int, le=9)),
        (bounded(int, ge=1), bounded(int, ge=0)),
        (bounded(int, ge=0), int),
        (bounded(str, max_length=5) | None, bounded(str, max_length=9) | None),
        (bounded(str, pattern="^a"), str),
        (list[int], list[float]),
        (list[model(x=int)], list[model(x=float)]),
        (model(x=int), model(x=(int, 0))),
    ],
)
def test_arguments_may_only_widen_and_results_only_narrow(narrow, wide):
    takes = [tool(arguments=model(field=kind)) for kind in (narrow, wide)]
    gives = [tool(resultat=model(field=kind)) for kind in (narrow, wide)]
    assert (breaks(*takes), breaks(*reversed(takes))) == (False, True)
    assert (breaks(*gives), breaks(*reversed(gives))) == (True, False)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ({}, {}, None),
        ({}, {"nom": "send"}, True),
        ({}, {"descripcio": "Pays, in euros."}, False),
        ({}, {"escriu": False}, True),
        ({}, {"idempotent": True}, False),
        ({"idempotent": True}, {}, True),
        ({"arguments": model(a=int)}, {"arguments": model(b=int)}, True),
        ({"arguments": model(a=int)}, {"arguments": model(a=str)}, True),
        ({"arguments": model(a=int)}, {"arguments": model(a=int, b=int)}, True),
        ({"arguments": model(a=int)}, {"arguments": model(a=int, b=(int, 0))}, False),
        ({"arguments": model(a=(int, 0))}, {"arguments": model()}, True),
        ({"arguments": model(a=(int, 0))}, {"arguments": model(a=(int, 1))}, True),
        ({"arguments": model(a=(int | None, None))}, {"arguments": model(a=(int | None, 1))}, True),
        ({"arguments": model(a=Literal[1, 2])}, {"arguments": model(a=Literal[2, 1])}, None),
        ({"resultat": model(a=int)}, {"resultat": model(a=int, b=int)}, False),
        ({"resultat": model(a=int, b=int)}, {"resultat": model(a=int)}, True),
    ],
)
def test_other_changes(before, after, verdict):
    assert breaks(tool(**before), tool(**after)) is verdict


def test_a_new_error_format_needs_a_new_version():
    old = tool().contracte()
    old["error"] = {"type": "object", "properties": {"error": {"type": "string"}}}
    with pytest.raises(ValueError, match=r"error\.error \(camp eliminat\)"):
        exigir_versio_nova(old, tool().contracte())
    exigir_versio_nova(old, tool(versio=2).contracte())
