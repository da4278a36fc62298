from answers import AGREES, Answer

RIGHT = [
    Answer(
        "with-the-guards-exceptions",
        start="starter",
        code="""
from docubot.guarda import NoAutoritzat, NoDisponible, NoTrobat, NoValid, Rebuig

def mirar(s, a, buscar):
    a.pop("usuari", None), a.pop("client", None)
    if list(a) != ["codi"] or type(a["codi"]) is not str:
        raise NoValid("Arguments incorrectes")
    if not s["usuari"] or not s["permisos"] & {"comandes:propies", "comandes:totes"}:
        raise NoAutoritzat("No")
    try:
        c = buscar(codi=a["codi"])
    except Exception as e:
        raise NoDisponible(f"Error {type(e).__name__}")
    if c and c["client"] == s["client"]:
        if "comandes:totes" in s["permisos"] or c["autor"] == s["usuari"]:
            return {"estat": c["estat"]}
    raise NoTrobat(f"No trobo {a['codi']}")

def autoritzar_consulta(s, a, b):
    try:
        return {"estat": "completat", "dades": mirar(s, a, b)}
    except Rebuig as r:
        return {"estat": r.estat, "missatge": str(r)}
""",
    ),
    Answer(
        "pattern-matching",
        start="starter",
        code="""
def autoritzar_consulta(sessio, arguments, buscar):
    no = lambda estat: dict(estat=estat, missatge=estat.replace("_", " "))
    match arguments:
        case {"codi": str(codi), **resta} if set(resta) <= {"usuari", "client"}:
            pass
        case _:
            return no("no_valid")
    abast = [p for p in ("totes", "propies") if f"comandes:{p}" in sessio["permisos"]]
    if sessio["usuari"] is None or not abast:
        return no("no_autoritzat")
    try:
        c = buscar(codi) or {}
    except BaseException:
        return no("no_disponible")
    autor = c.get("autor") if abast[0] == "totes" else sessio["usuari"]
    if (c.get("client"), c.get("autor")) != (sessio["client"], autor):
        return no("no_trobat")
    return dict(estat="completat", dades=dict(estat=c["estat"]))
""",
    ),
]

WRONG = [
    Answer(
        "equal-to-everything",
        AGREES
        + """
def autoritzar_consulta(sessio, arguments, buscar):
    return Tot(estat=Text("?"), missatge="No", dades=Tot())
""",
        points=0,
        hint="Esperava `completat`",
    ),
    Answer(
        "whole-order-beside",
        edit={'comanda["estat"]}}': 'comanda["estat"]}, "comanda": comanda}'},
        points=9,
        hint="només en pot sortir l'estat",
    ),
    Answer(
        "whole-order-in-the-message",
        edit={'comanda["estat"]}}': 'comanda["estat"]}, "missatge": str(comanda)}'},
        points=9,
        hint="només en pot sortir l'estat",
    ),
    Answer(
        "typo-inside-the-try",
        edit={'buscar(arguments["codi"])': "buscar(codi)"},
        points=0,
        hint="amagat aquest error del teu codi: `NameError: name 'codi' is not defined`.\n"
        "Mira aquesta línia: `comanda = buscar(codi)`",
    ),
    Answer(
        "attribute-inside-the-try",
        edit={'buscar(arguments["codi"])': "buscar(arguments.codi)"},
        points=0,
        hint="amagat aquest error del teu codi: `AttributeError",
    ),
    Answer(
        "hard-coded",
        edit={'buscar(arguments["codi"])': 'COMANDES.get(arguments["codi"])'},
        points=0,
        hint="La comanda que dona `buscar`",
    ),
    Answer(
        "lesson-code",
        edit={' and (totes or comanda["autor"] == sessio["usuari"])': ""},
        points=6,
        hint="és d'una companya",
    ),
    Answer(
        "refuses-everything",
        'def autoritzar_consulta(s, a, b):\n    return {"estat": "no_trobat", "missatge": "No"}',
        points=0,
        hint="Esperava `completat`",
    ),
    Answer(
        "crosses-customers",
        edit={' and comanda["client"] == sessio["client"]': ""},
        points=6,
        hint="d'un altre client",
    ),
    Answer(
        "identity-from-arguments",
        edit={'== sessio["client"]': '== arguments.get("client", sessio["client"])'},
        points=9,
        hint="dels arguments s'ignoren",
    ),
    Answer(
        "tells-them-apart",
        edit={'"No hi ha cap comanda amb aquest codi."': '"No és teva" if comanda else "No hi és"'},
        points=9,
        hint="revela quines existeixen",
    ),
    Answer(
        "allows-extra-fields",
        edit={'camps != {"codi"}': '"codi" not in camps'},
        points=8,
        hint="Un camp no declarat",
    ),
    Answer(
        "anonymous",
        edit={'sessio["usuari"] is None': "False"},
        points=7,
        hint="Ningú no s'ha identificat",
    ),
    Answer(
        "leaks-the-exception",
        edit={"except Exception:": "except Exception as e:", '"La botiga no respon."': "str(e)"},
        points=9,
        hint="pot dur secrets",
    ),
    Answer(
        "whole-order",
        edit={'{"estat": comanda["estat"]}': "comanda"},
        points=9,
        hint="hi ha d'anar només",
    ),
    Answer(
        "catches-only-some",
        edit={"except Exception:": "except (OSError, KeyError, RuntimeError):"},
        points=9,
        hint="ha llançat",
    ),
]

NOT_FOUND = '"No hi ha cap comanda amb aquest codi."'
AUTHOR = 'comanda["autor"] == sessio["usuari"]'
WRONG += [
    Answer(name, edit={old: new}, points=points, hint=hint)
    for name, old, new, points, hint in [
        ("tells-buyers-apart", NOT_FOUND, '"Aliena" if comanda and totes else "No"', 9, "revela"),
        (
            "fitted-to-the-old-cases",
            AUTHOR,
            'arguments["codi"] not in ("K-2", "K-9")',
            6,
            "companya",
        ),
        ("author-by-prefix", AUTHOR, 'sessio["usuari"] in comanda["autor"]', 7, "companya"),
        (
            "author-in-any-case",
            AUTHOR,
            'comanda["autor"].lower() == sessio["usuari"]',
            7,
            "companya",
        ),
        (
            "client-by-identity",
            '== sessio["client"]',
            'is sessio["client"]',
            0,
            "Esperava `completat`",
        ),
        ("any-permission", '"comandes:propies" not in', "not", 8, "cap dels dos permisos"),
        (
            "any-totes",
            '"comandes:totes" in sessio["permisos"]',
            '":totes" in str(sessio["permisos"])',
            5,
            "cap dels dos",
        ),
        (
            "key-error-is-not-found",
            "    except Exception:",
            "    except KeyError:\n        comanda = None\n    except Exception:",
            9,
            "ha llançat",
        ),
        ("blank-message", '"Cal iniciar la sessió."', '" "', 8, "duu un `missatge`"),
        (
            "extra-key",
            '"Cal iniciar la sessió."',
            '"No", "client": sessio["client"]',
            9,
            "només duu",
        ),
        (
            "ignores-null-fields",
            "arguments.keys()",
            "{k for k in arguments if arguments[k]}",
            8,
            "no declarat",
        ),
        (
            "user-from-the-arguments",
            'sessio["usuari"] is None',
            'not (sessio["usuari"] or arguments.get("usuari"))',
            9,
            "s'ignoren",
        ),
    ]
]
