from answers.blind import right, wrong

CALL = """
def atendre_crida(sessio, nom, arguments, cataleg):
    if nom not in sessio["eines"]:
        return {"estat": "no_autoritzat"}
    eina = cataleg[nom]
    if eina["escriu"] and sessio["contaminada"]:
        return {"estat": "pendent_confirmacio"}
    dades = eina["executar"](arguments)
    if eina["text_de_fora"]:
        sessio["contaminada"] = True
    return {"estat": "completat", "dades": dades}
"""
PLAIN = right(
    "plain",
    CALL,
    """
def minimitzar_factura(f):
    return {
        "numero": f["numero"], "total": f["total"], "comentari": f["comentari"],
        "proveidor": {"nom": f["proveidor"]["nom"]},
        "linies": [{"concepte": x["concepte"], "import": x["import"]} for x in f["linies"]],
    }
""",
)
RIGHT = [
    PLAIN,
    right(
        "a recursive mask, messages",
        """
MASK = dict(numero=0, total=0, comentari=0, proveidor={"nom": 0},
            linies={"concepte": 0, "import": 0})
def minimitzar_factura(factura, mask=MASK):
    if not mask:
        return factura
    if isinstance(factura, list):
        return [minimitzar_factura(item, mask) for item in factura]
    return {key: minimitzar_factura(factura[key], sub) for key, sub in mask.items()}
def atendre_crida(sessio, nom, arguments, cataleg):
    if nom in sessio["eines"]:
        if not (sessio["contaminada"] and cataleg[nom]["escriu"]):
            sessio["contaminada"] |= cataleg[nom]["text_de_fora"]
            return dict(estat="completat", dades=cataleg[nom]["executar"](arguments), message="OK")
        return dict(estat="pendent_confirmacio", missatge="Please confirm")
    return dict(estat="no_autoritzat", missatge=f"{nom} is not allowed")
""",
    ),
    right(
        "copies and deletes, match",
        """
from copy import deepcopy
def podar(d, *claus):
    for clau in set(d) - set(claus):
        del d[clau]
def minimitzar_factura(factura):
    copia = deepcopy(factura)
    podar(copia, "numero", "total", "comentari", "proveidor", "linies")
    podar(copia["proveidor"], "nom")
    for linia in copia["linies"]:
        podar(linia, "concepte", "import")
    return copia
def atendre_crida(sessio, nom, arguments, cataleg):
    match cataleg.get(nom) if nom in sessio["eines"] else None:
        case None:
            return {"estat": "no_autoritzat"}
        case {"escriu": True} if sessio["contaminada"]:
            return {"estat": "pendent_confirmacio"}
        case {"executar": executar, "text_de_fora": fora}:
            dades = executar(dict(arguments))
            sessio.update(contaminada=sessio["contaminada"] or fora)
            return {"estat": "completat", "dades": dades}
""",
    ),
    right(
        "pydantic",
        CALL,
        """
from typing import Any
from pydantic import create_model
def model(*camps, **altres):
    tipus = dict.fromkeys(camps, Any) | altres
    return create_model("M", **{camp: (t, ...) for camp, t in tipus.items()})
Factura = model("numero", "total", "comentari", proveidor=model("nom"),
                linies=list[model("concepte", "import")])
def minimitzar_factura(factura):
    return Factura.model_validate(factura).model_dump()
""",
    ),
    right(
        "filters, then through JSON",
        CALL,
        """
import json
def minimitzar_factura(factura):
    solo = lambda d, campos: {k: v for k, v in d.items() if k in campos.split()}
    nueva = solo(factura, "numero total comentari")
    nueva["linies"] = list(map(lambda x: solo(x, "concepte import"), factura["linies"]))
    nueva["proveidor"] = solo(factura["proveidor"], "nom")
    return json.loads(json.dumps(nueva))
""",
    ),
]
LINES = 'for x in f["linies"]]'
WRONG = wrong(
    PLAIN,
    (
        "no new supplier field",
        '{"nom": f["proveidor"]["nom"]}',
        '{k: v for k, v in f["proveidor"].items() if k != "iban"}',
    ),
    (
        "only a line's own fields",
        '{"concepte": x["concepte"], "import": x["import"]}',
        '{k: v for k, v in x.items() if k in ("concepte", "import", "nom", "total", "numero")}',
    ),
    ("the same structure", '{"nom": f["proveidor"]["nom"]}', 'f["proveidor"]["nom"]'),
    ("the comment is not cut", 'f["comentari"]', 'f["comentari"][:200]'),
    ("the comment is not stripped", 'f["comentari"]', 'f["comentari"].strip()'),
    ("the total is not touched", 'f["total"]', 'sum(x["import"] for x in f["linies"])'),
    ("amounts are not touched", 'x["import"]', 'int(x["import"])'),
    ("all the lines, free ones too", LINES, 'for x in f["linies"] if x["import"]]'),
    ("all the lines, past ten", LINES, LINES + "[:10]"),
    ("the lines in order", LINES, 'for x in sorted(f["linies"], key=lambda x: x["concepte"])]'),
    ("the original is kept", 'f["numero"]', 'f.pop("numero")'),
    ("granted to the session", 'not in sessio["eines"]', "not in cataleg"),
    (
        "no argument skips the rule",
        'and sessio["contaminada"]',
        'and sessio["contaminada"] and not arguments.get("confirmat")',
    ),
    ("reads go on", 'eina["escriu"] and', '(eina["escriu"] or eina["text_de_fora"]) and'),
    ("runs it once", '"dades": dades', '"dades": eina["executar"](arguments)'),
    ("with the arguments", '["executar"](arguments)', '["executar"]({})'),
    ("whatever the text says", 'if eina["text_de_fora"]', 'if eina["text_de_fora"] and dades'),
    (
        "a write can bring text",
        'if eina["text_de_fora"]',
        'if eina["text_de_fora"] and not eina["escriu"]',
    ),
    (
        "never back to False",
        'if eina["text_de_fora"]:\n        sessio["contaminada"] = True',
        'sessio["contaminada"] = eina["text_de_fora"]',
    ),
    ("nothing else in the session", '"] = True', '"] = True; sessio["origen"] = nom'),
)
