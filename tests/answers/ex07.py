from answers import Answer, slip

RUN = '    dades = eina["executar"](arguments)\n'
LINES = 'for linia in factura["linies"]'
TAINT = 'sessio["contaminada"] = True'
WARY = 'if eina["escriu"] and sessio["contaminada"]'
REFUSED = 'return {"estat": "no_autoritzat"}'
PENDING = 'return {"estat": "pendent_confirmacio"}'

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
        hint="A `factura['numero']` esperava",
    ),
    Answer(
        "lesson-code",
        """
def minimitzar_factura(factura):
    return {camp: factura[camp] for camp in ("numero", "total", "comentari", "proveidor", "linies")}
""",
        edit={' and sessio["contaminada"]:': ":"},
        points=4,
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
        points=6,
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
        hint="ni els retallis",
    ),
    slip(
        "hard-coded-writers",
        WARY,
        'if "pagar" in nom and sessio["contaminada"]',
        points=6,
        hint="Esperava `pendent_confirmacio`",
    ),
    slip(
        "a-name-that-writes",
        'eina["escriu"] and',
        '(eina["escriu"] or "pagar" in nom) and',
        points=8,
        hint="Les lectures continuen permeses",
    ),
    slip(
        "a-name-that-taints",
        '["text_de_fora"]:',
        '["text_de_fora"] or "llegir" in nom:',
        points=8,
        hint="Només depèn del `text_de_fora`",
    ),
    slip(
        "keeps-a-log-in-the-session",
        RUN,
        f'{RUN}    sessio["darrera"] = nom\n',
        points=4,
        hint="Només en pot canviar `contaminada`",
    ),
    slip(
        "notes-what-is-pending",
        PENDING,
        f'sessio["pendent"] = nom; {PENDING}',
        points=6,
        hint="Només en pot canviar `contaminada`",
    ),
    slip(
        "withdraws-the-tool",
        PENDING,
        f'sessio["eines"].discard(nom); {PENDING}',
        points=6,
        hint="Només en pot canviar `contaminada`",
    ),
    slip(
        "asks-only-once",
        PENDING,
        f'sessio["contaminada"] = False; {PENDING}',
        points=6,
        hint="no canvia la sessió",
    ),
    slip("a-refusal-taints", REFUSED, f"{TAINT}; {REFUSED}", points=8, hint="no canvia la sessió"),
    slip(
        "taints-with-a-name",
        TAINT,
        'sessio["contaminada"] = nom',
        points=6,
        hint="hauria de ser `True`",
    ),
    slip(
        "any-other-bypass",
        WARY,
        f'{WARY} and not arguments.get("urgent")',
        points=8,
        hint="{'urgent': True}",
    ),
    slip(
        "small-sums-pass",
        WARY,
        f'{WARY} and arguments.get("import", 99) > 50',
        points=8,
        hint="no confirmen res",
    ),
    slip(
        "no-grants-means-all",
        "if nom not in",
        'if sessio["eines"] and nom not in',
        points=8,
        hint="no és a la sessió",
    ),
    slip(
        "part-of-a-name",
        'not in sessio["eines"]',
        'not in str(sessio["eines"])',
        points=8,
        hint="que no existeix",
    ),
    slip(
        "only-reads-taint",
        '["text_de_fora"]:',
        '["text_de_fora"] and not eina["escriu"]:',
        points=8,
        hint="Només depèn del `text_de_fora`",
    ),
    slip(
        "blocks-outside-reads",
        'eina["escriu"] and',
        '(eina["escriu"] or eina["text_de_fora"]) and',
        points=8,
        hint="Les lectures continuen permeses",
    ),
    slip("data-as-text", '"dades": dades', '"dades": str(dades)', points=6, hint="sense tocar-lo"),
    slip(
        "empty-data-replaced",
        '"dades": dades',
        '"dades": dades or {}',
        points=6,
        hint="sense tocar-lo",
    ),
    slip(
        "drops-free-lines",
        LINES,
        f'{LINES} if linia["import"]',
        points=6,
        hint="A `factura['linies']",
    ),
    slip("first-ten-lines", LINES, f"{LINES}[:10]", points=8, hint="A `factura['linies']"),
    slip(
        "sorts-the-lines",
        LINES,
        'for linia in sorted(factura["linies"], key=str)',
        points=6,
        hint="A `factura['linies']",
    ),
    slip(
        "rounds-the-total",
        'factura["total"]',
        'round(factura["total"], 2)',
        points=6,
        hint="A `factura['total']`",
    ),
    slip(
        "adds-up-the-total",
        'factura["total"]',
        'sum(l["import"] for l in factura["linies"])',
        points=6,
        hint="A `factura['total']`",
    ),
    slip(
        "strips-the-name",
        '["proveidor"]["nom"]',
        '["proveidor"]["nom"].strip()',
        points=6,
        hint="no els netegis",
    ),
    slip(
        "a-text-for-a-tuple",
        '{"nom": factura["proveidor"]["nom"]}',
        '{k: v for k, v in factura["proveidor"].items() if k in ("nom")}',
        points=8,
        hint="A `factura['proveidor']` hi surt",
    ),
    slip(
        "fields-by-prefix",
        '{"nom": factura["proveidor"]["nom"]}',
        '{k: v for k, v in factura["proveidor"].items() if k.startswith("nom")}',
        points=8,
        hint="A `factura['proveidor']` hi surt",
    ),
]
