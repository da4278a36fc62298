from answers import Answer, slip

RATE = "len(rebutjos) / len(crides)"
NEWLY_REQUIRED = 'set(ara.get("required", [])) - obligatoris'
LOST = 'set(vell["enum"]) - set(nou["enum"])'
NEW_MAXIMUM = 'nou.get("maximum", float("inf"))'
FIELDS = 'for camp in linia["camps"]'
LATEST = 'max(linia["versio"] for linia in seves)'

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
        hint="El registre duia",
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
        hint="amb `deprecated`",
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
        hint="sense avís",
    ),
    Answer(
        "enum-backwards",
        edit={'set(vell["enum"]) - set(nou["enum"])': 'set(nou["enum"]) - set(vell["enum"])'},
        points=8,
        hint="l'`enum`",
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
        points=6,
        hint="a l'etapa `autoritzacio`",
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
        hint="passa a `number`",
    ),
    Answer(
        "an-integer-may-become-anything",
        edit={'(vell["type"], nou["type"]) != ("integer", "number")': 'vell["type"] != "integer"'},
        points=8,
        hint="`integer` passa a",
    ),
    Answer(
        "skips-retired-fields",
        edit={"if nou is None:": 'if nou is None or vell.get("deprecated"):'},
        points=6,
        hint='"deprecated": true',
    ),
    Answer(
        "fields-of-any-stage",
        edit={"for linia in rebutjos for": "for linia in crides for"},
        points=8,
        hint="a l'etapa `autoritzacio`",
    ),
    Answer(
        "cycled-bits",
        "from itertools import cycle\nbits = cycle('001100')\n"
        "canvi_trenca = lambda abans, ara: next(bits) == '1'",
        points=4,
        hint="Has dit",
    ),
    slip(
        "old-versions-in-the-divisor",
        RATE,
        "len(rebutjos) / len(seves)",
        points=8,
        hint="anava bé a la versió antiga",
    ),
    slip(
        "other-stages-out-of-the-divisor",
        RATE,
        'len(rebutjos) / (sum(l["etapa"] in (None, "forma") for l in crides) or 1)',
        points=8,
        hint="a l'etapa `autoritzacio`",
    ),
    slip(
        "counts-fields",
        RATE,
        'sum(len(l["camps"]) for l in rebutjos) / len(crides)',
        points=8,
        hint="amb més camps a cada rebuig",
    ),
    slip("rounds-the-rate", RATE, f"round({RATE}, 2)", points=8, hint="10 de 31"),
    slip(
        "ten-of-any-version",
        "len(crides) >= 10",
        "len(seves) >= 10",
        points=8,
        hint="només té 3 crides",
    ),
    slip("a-threshold", "= None, 0", "= None, 0.05", points=8, hint="1 de 120"),
    slip("first-field-only", FIELDS, f"{FIELDS}[:1]", points=8, hint="més d'un camp"),
    slip("last-field-only", FIELDS, f"{FIELDS}[-1:]", points=8, hint="més d'un camp"),
    slip(
        "fields-of-old-versions",
        "for linia in rebutjos for",
        'for linia in seves if linia["etapa"] == "forma" for',
        points=8,
        hint="versions antigues",
    ),
    slip("last-version-seen", LATEST, 'seves[-1]["versio"]', points=8, hint="versions antigues"),
    slip(
        "versions-as-text",
        LATEST,
        'max((l["versio"] for l in seves), key=str)',
        points=8,
        hint="versions antigues",
    ),
    slip(
        "version-among-the-rejected",
        LATEST,
        'max((l["versio"] for l in seves if l["etapa"]), default=seves[0]["versio"])',
        points=8,
        hint="versions antigues",
    ),
    slip(
        "counts-invented-names",
        'sorted({linia["eina"] for linia in registre} - {None})',
        'sorted(linia["eina"] for linia in registre)',  # a set's order would change the error
        points=8,
        hint="`eina` a `None`",
    ),
    slip(
        "counts-the-required",
        NEWLY_REQUIRED,
        'len(ara.get("required", [])) > len(obligatoris)',
        points=8,
        hint="passa a ser obligatori",
    ),
    slip(
        "any-change-to-required",
        NEWLY_REQUIRED,
        'set(ara.get("required", [])) != obligatoris',
        points=8,
        hint="passa a ser opcional",
    ),
    slip(
        "deprecated-is-there",
        'not vell.get("deprecated")',
        '"deprecated" not in vell',
        points=8,
        hint="sense avís",
    ),
    slip(
        "counts-the-enum", LOST, 'len(nou["enum"]) < len(vell["enum"])', points=8, hint="l'`enum`"
    ),
    slip(
        "enum-as-a-subset", LOST, 'set(nou["enum"]) < set(vell["enum"])', points=8, hint="l'`enum`"
    ),
    slip("zero-is-not-lost", LOST, f"any({LOST})", points=8, hint="l'`enum`"),
    slip(
        "zero-is-no-maximum",
        NEW_MAXIMUM,
        '(nou.get("maximum") or float("inf"))',
        points=8,
        hint="`maximum`",
    ),
    Answer("a-big-number-for-infinity", "float = lambda text: 10**9", points=8, hint="`maximum`"),
    slip(
        "enum-hides-the-maximum",
        'if nou.get("maximum"',
        'if "enum" not in nou and nou.get("maximum"',
        points=8,
        hint="`maximum`",
    ),
    slip(
        "widening-hides-the-enum",
        'if "enum" in nou',
        'if vell["type"] == nou["type"] and "enum" in nou',
        points=8,
        hint="l'`enum`",
    ),
    slip("returns-a-number", "    return False", "    return 0", points=4, hint="`True` o `False`"),
]
