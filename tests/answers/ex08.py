from answers import Answer

RIGHT = [
    Answer(
        "reasons-and-pandas",
        start="starter",
        code="""
import pandas as pd

def motius(a, b):
    yield from (c for c in b.get("required", ()) if c not in a.get("required", ()))
    for c, v in a["properties"].items():
        n = b["properties"].get(c)
        if not n:
            yield not (v.get("deprecated") and c not in a.get("required", ()))
        else:
            yield n["type"] not in (v["type"], {"integer": "number"}.get(v["type"]))
            yield "enum" in n and any(x not in n["enum"] for x in v.get("enum", [object()]))
            yield "maximum" in n and ("maximum" not in v or v["maximum"] > n["maximum"])

def canvi_trenca(a, b):
    return any(motius(a, b))

def eina_ambigua(registre):
    t = pd.DataFrame(registre, columns=["eina", "versio", "etapa", "camps"]).dropna(subset="eina")
    t = t[t.versio == t.groupby("eina").versio.transform("max")]
    t = t.assign(forma=t.etapa == "forma")
    taxes = t.groupby("eina").forma.agg(["mean", "size"]).query("size >= 10 and mean > 0")
    if len(taxes):
        eina = taxes["mean"].idxmax()
        return [eina, t[t.forma & (t.eina == eina)].camps.explode().mode()[0]]
""",
    ),
    Answer(
        "builds-on-the-package",
        start="starter",
        code="""
from docubot.guarda import comparar_contractes
from docubot.nubelia.eines import LLISTAR_PROJECTES

def contracte(esquema, fora=()):
    camps = {
        c: {k: x for k, x in v.items() if k != "deprecated"}
        for c, v in esquema["properties"].items() if c not in fora
    }
    return LLISTAR_PROJECTES.contracte() | {"arguments": esquema | {"properties": camps}}

def canvi_trenca(abans, ara):
    queden = [*ara["properties"], *abans.get("required", [])]
    fora = [c for c, v in abans["properties"].items() if v.get("deprecated") and c not in queden]
    return any(c.trenca for c in comparar_contractes(contracte(abans, fora), contracte(ara)))

def eina_ambigua(registre):
    grups = {}
    for l in sorted((l for l in registre if l["eina"]), key=lambda l: -l["versio"]):
        grup = grups.setdefault(l["eina"], [])
        if not grup or grup[0]["versio"] == l["versio"]:
            grup.append(l)
    notes = [
        (sum(l["etapa"] == "forma" for l in g) / len(g), e) for e, g in grups.items() if len(g) > 9
    ]
    taxa, eina = max(notes, default=(0, None))
    if taxa:
        camps = sum((l["camps"] for l in grups[eina] if l["etapa"] == "forma"), [])
        return eina, max(camps, key=camps.count)
""",
    ),
    Answer(
        "numpy-verdict",
        "import numpy\nprimera = canvi_trenca\n"
        "canvi_trenca = lambda a, b: numpy.any([primera(a, b)])",
    ),
]

WRONG = [
    Answer(
        "equal-to-everything",
        "from unittest.mock import ANY\ncanvi_trenca = eina_ambigua = lambda *_: ANY",
        points=0,
        hint="Ha de retornar `True` o `False`",
    ),
    Answer(
        "hard-coded",
        """
def canvi_trenca(abans, ara):
    return "files" not in ara["properties"]

def eina_ambigua(registre):
    return "ajornar_tasca", "termini"
""",
        points=0,
        hint="Esperava `('reservar', 'durada')`",
    ),
    Answer(
        "lesson-code",
        """
from docubot.guarda import comparar_contractes
from docubot.nubelia.eines import LLISTAR_PROJECTES

def canvi_trenca(abans, ara):
    a, b = (LLISTAR_PROJECTES.contracte() | {"arguments": e} for e in (abans, ara))
    return any(canvi.trenca for canvi in comparar_contractes(a, b))
""",
        points=8,
        hint="desapareix un camp opcional amb `deprecated`",
    ),
    Answer(
        "any-difference",
        "def canvi_trenca(abans, ara):\n    return abans != ara",
        points=4,
        hint="hi ha un camp nou opcional",
    ),
    Answer(
        "stops-at-the-retired-field",
        edit={"            continue": "            return False"},
        points=8,
        hint="només un avisava",
    ),
    Answer(
        "enum-backwards",
        edit={'set(vell["enum"]) - set(nou["enum"])': 'set(nou["enum"]) - set(vell["enum"])'},
        points=8,
        hint="l'`enum` guanya un valor",
    ),
    Answer(
        "count-not-rate",
        edit={"len(rebutjos) / len(crides)": "len(rebutjos)"},
        points=8,
        hint="9 de 60",
    ),
    Answer(
        "any-refusal",
        edit={'linia["etapa"] == "forma"': 'linia["etapa"]'},
        points=8,
        hint="d'autorització i no de forma",
    ),
    Answer(
        "all-versions",
        edit={'linia["versio"] == versio': "True"},
        points=8,
        hint="versions antigues",
    ),
    Answer(
        "too-few-calls", edit={"len(crides) >= 10 and ": ""}, points=8, hint="només té 9 crides"
    ),
    Answer("needs-eleven-calls", edit={">= 10": "> 10"}, points=8, hint="exactament 10 crides"),
    Answer(
        "anything-may-become-a-number",
        edit={'(vell["type"], nou["type"]) != ("integer", "number")': 'nou["type"] != "number"'},
        points=8,
        hint="un text passa a `number`",
    ),
    Answer(
        "an-integer-may-become-anything",
        edit={'(vell["type"], nou["type"]) != ("integer", "number")': 'vell["type"] != "integer"'},
        points=8,
        hint="un enter passa a ser un text",
    ),
    Answer(
        "skips-retired-fields",
        edit={"if nou is None:": 'if nou is None or vell.get("deprecated"):'},
        points=8,
        hint="un camp amb `deprecated` canvia",
    ),
    Answer(
        "fields-of-any-stage",
        edit={"for linia in rebutjos for": "for linia in crides for"},
        points=8,
        hint="també duen `camps`",
    ),
]
