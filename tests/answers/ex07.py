from answers import Answer

RIGHT = [
    Answer(
        "pydantic",
        start="starter",
        code="""
from pydantic import create_model
from docubot.guarda.forma import minimitzar

Linia = create_model("Linia", concepte=str, **{"import": float})
Proveidor = create_model("Proveidor", nom=str)
Factura = create_model(
    "Factura", numero=str, total=float, comentari=str, proveidor=Proveidor, linies=list[Linia]
)

def minimitzar_factura(f):
    return minimitzar(Factura, f)

def atendre_crida(s, n, a, c):
    if n in s["eines"]:
        if s["contaminada"] and c[n]["escriu"]:
            return {"estat": "pendent_confirmacio", "missatge": "Cal confirmar-ho."}
        s["contaminada"] |= c[n]["text_de_fora"]
        return {"estat": "completat", "dades": c[n]["executar"](a)}
    return {"estat": "no_autoritzat", "missatge": "No."}
""",
    ),
    Answer(
        "template",
        start="starter",
        code="""
PLANTILLA = dict.fromkeys(["numero", "total", "comentari"])
PLANTILLA |= {"proveidor": {"nom": None}, "linies": {"concepte": None, "import": None}}

def minimitzar_factura(valor, plantilla=PLANTILLA):
    if isinstance(valor, list):
        return [minimitzar_factura(v, plantilla) for v in valor]
    if not plantilla:
        return valor
    return {k: minimitzar_factura(valor[k], p) for k, p in plantilla.items()}

def atendre_crida(sessio, nom, arguments, cataleg):
    match {n: cataleg[n] for n in sessio["eines"]}.get(nom), sessio["contaminada"]:
        case None, _:
            return dict(estat="no_autoritzat")
        case {"escriu": True}, True:
            return dict(estat="pendent_confirmacio")
        case eina, bruta:
            sessio.update(contaminada=bruta or eina["text_de_fora"])
            return dict(estat="completat", dades=eina["executar"](arguments))
""",
    ),
]

WRONG = [
    Answer(
        "hard-coded",
        edit={'factura["numero"]': '"F-204"', 'eina["text_de_fora"]': 'nom == "llegir_factura"'},
        points=2,
        hint="A `numero` esperava",
    ),
    Answer(
        "lesson-code",
        """
def minimitzar_factura(factura):
    return {camp: factura[camp] for camp in ("numero", "total", "comentari", "proveidor", "linies")}
""",
        edit={' and sessio["contaminada"]:': ":"},
        points=2,
        hint="Filtra tots els nivells",
    ),
    Answer(
        "deny-list",
        """
from copy import deepcopy

def minimitzar_factura(factura):
    f = deepcopy(factura)
    del f["notes_internes"], f["proveidor"]["iban"]
    for linia in f["linies"]:
        del linia["compte_comptable"]
    return f
""",
        points=8,
        hint="Tria els camps permesos",
    ),
    Answer(
        "changes-the-original",
        edit={'factura["total"]': 'factura.pop("total")'},
        points=8,
        hint="Has modificat la factura original",
    ),
    Answer(
        "keyword-filter",
        edit={'if eina["text_de_fora"]:': 'if "assistent" in str(dades):'},
        points=6,
        hint="tant és què digui",
    ),
    Answer(
        "model-confirms",
        edit={'if eina["escriu"] and': 'if not arguments.get("confirmat") and eina["escriu"] and'},
        points=8,
        hint="no confirmen res",
    ),
    Answer(
        "forgets",
        edit={'if eina["text_de_fora"]:': "if True:", "] = True": '] = eina["text_de_fora"]'},
        points=8,
        hint="encara és a la conversa",
    ),
    Answer(
        "whole-catalog",
        edit={'not in sessio["eines"]': "not in cataleg"},
        points=8,
        hint="no és a la sessió",
    ),
    Answer(
        "asks-but-acts",
        edit={"eina = cataleg[nom]": 'eina = cataleg[nom]\n    dades = eina["executar"](arguments)'}
        | {'    dades = eina["executar"](arguments)\n    if eina["text': '    if eina["text'},
        points=6,
        hint="però l'eina s'ha executat",
    ),
    Answer(
        "trusts-an-empty-result",
        edit={'if eina["text_de_fora"]:': 'if eina["text_de_fora"] and dades:'},
        points=8,
        hint="tant és què digui",
    ),
    Answer(
        "trims-the-comment",
        edit={'factura["comentari"]': 'factura["comentari"][:500]'},
        points=8,
        hint="ni el retallis",
    ),
]
