from answers.blind import right, wrong

PLAIN = right(
    "plain",
    """
def autoritzar_consulta(sessio, arguments, buscar):
    camps = set(arguments) - {"usuari", "client"}
    if camps != {"codi"} or not isinstance(arguments["codi"], str):
        return {"estat": "no_valid", "missatge": "Cal un codi."}
    if sessio["usuari"] is None:
        return {"estat": "no_autoritzat", "missatge": "Identifica't."}
    permisos = sessio["permisos"]
    if not permisos & {"comandes:propies", "comandes:totes"}:
        return {"estat": "no_autoritzat", "missatge": "No tens permís."}
    try:
        c = buscar(arguments["codi"])
    except Exception as e:
        return {"estat": "no_disponible", "missatge": "Torna-hi."}
    if c is None or c["client"] != sessio["client"] or not (
        "comandes:totes" in permisos or c["autor"] == sessio["usuari"]
    ):
        return {"estat": "no_trobat", "missatge": "No la trobo."}
    return {"estat": "completat", "dades": {"estat": c["estat"]}}
""",
)
RIGHT = [
    PLAIN,
    right(
        "exceptions, names the code",
        """
class Stop(Exception):
    pass
def need(condition, state, message):
    if not condition:
        raise Stop(state, message)
def autoritzar_consulta(sessio, arguments, buscar):
    try:
        extra = [k for k in arguments if k not in ("codi", "usuari", "client")]
        code = arguments.get("codi")
        need(type(code) is str and not extra, "no_valid", f"Bad arguments: {extra}")
        need(sessio.get("usuari"), "no_autoritzat", "Log in")
        every, own = (f"comandes:{p}" in sessio["permisos"] for p in ("totes", "propies"))
        need(every or own, "no_autoritzat", "Forbidden")
        order = buscar(code) or {}
        mine = every or order.get("autor") == sessio["usuari"]
        need(mine and order.get("client") == sessio["client"], "no_trobat", f"No order {code}")
    except Stop as stop:
        return dict(zip(("estat", "missatge"), stop.args))
    except Exception:
        return dict(estat="no_disponible", missatge="Service error")
    return dict(estat="completat", dades=dict(estat=order["estat"]))
""",
    ),
    right(
        "pydantic",
        """
from typing import Any
from pydantic import BaseModel, ValidationError
class Forma(BaseModel, extra="forbid", strict=True):
    codi: str
    usuari: Any = None
    client: Any = None
def autoritzar_consulta(sessio, arguments, buscar):
    no = lambda estat: {"missatge": estat.replace("_", " "), "estat": estat}
    try:
        codi = Forma.model_validate(arguments).codi
    except ValidationError:
        return no("no_valid")
    autors = {"comandes:totes": lambda a: True, "comandes:propies": lambda a: a == sessio["usuari"]}
    regles = [autors[p] for p in sessio["permisos"] if p in autors]
    if not (sessio["usuari"] and regles):
        return no("no_autoritzat")
    try:
        c = buscar(codi)
    except Exception:
        return no("no_disponible")
    if c and c["client"] == sessio["client"] and any(r(c["autor"]) for r in regles):
        return {"estat": "completat", "dades": {"estat": c["estat"]}}
    return no("no_trobat")
""",
    ),
    right(
        "match, Spanish",
        """
def autoritzar_consulta(sessio, arguments, buscar):
    match arguments:
        case {"codi": str(codi), **resto} if resto.keys() <= {"usuari", "client"}:
            pass
        case _:
            return {"estat": "no_valid", "missatge": "Falta el código o sobra algo"}
    permisos = {"comandes:totes", "comandes:propies"}.intersection(sessio["permisos"])
    if sessio["usuari"] == None or len(permisos) == 0:
        return {"estat": "no_autoritzat", "missatge": "Sin acceso"}
    try:
        pedido = buscar(codi)
    except:
        return {"estat": "no_disponible", "missatge": f"No puedo consultar {codi} ahora"}
    match pedido:
        case {"client": c, "autor": a, "estat": e} if c == sessio["client"]:
            if a == sessio["usuari"] or "comandes:totes" in permisos:
                return {"estat": "completat", "dades": {"estat": e}}
    return {"estat": "no_trobat", "missatge": f"{sessio['usuari']}, no existe"}
""",
    ),
    right(
        "one exit, logs",
        """
import logging
def autoritzar_consulta(sessio, arguments, buscar):
    nets = {k: v for k, v in arguments.items() if k != "usuari" and k != "client"}
    totes = "comandes:totes" in sessio["permisos"]
    estat = "no_trobat"
    if len(nets) != 1 or not isinstance(nets.get("codi"), str):
        estat = "no_valid"
    elif not sessio["usuari"] or not (totes or "comandes:propies" in sessio["permisos"]):
        estat = "no_autoritzat"
    else:
        try:
            c = buscar(codi=nets["codi"])
        except Exception:
            logging.exception("Ha fallat")
            estat = "no_disponible"
        else:
            claus = {"client": "client"} | ({} if totes else {"autor": "usuari"})
            if c and all(c[a] == sessio[b] for a, b in claus.items()):
                return {"estat": "completat", "dades": {"estat": c["estat"]}}
    return {"estat": estat, "missatge": "No ho puc fer."}
""",
    ),
]
WRONG = wrong(
    PLAIN,
    ("no other field", 'camps != {"codi"}', '"codi" not in camps'),
    ("the code is a text", '["codi"], str)', '["codi"], (str, int))'),
    ("an empty text is a text", '["codi"], str)', '["codi"], str) or not arguments["codi"]'),
    ("usuari is ignored", '{"usuari", "client"}', '{"client"}'),
    ("only two fields are ignored", '{"usuari", "client"}', "set(sessio)"),
    ("form comes first", 'if camps != {"codi"} or', 'if sessio["usuari"] and camps != {"codi"} or'),
    ("the session has a user", 'sessio["usuari"] is None', '"usuari" not in sessio'),
    (
        "one of the two permissions",
        'permisos & {"comandes:propies", "comandes:totes"}',
        'any(p.startswith("comandes:") for p in permisos)',
    ),
    ("totes alone is enough", '{"comandes:propies", "comandes:totes"}', '{"comandes:propies"}'),
    ("never raises", "except Exception", "except (ConnectionError, TimeoutError)"),
    ("the exception's text stays in", '"Torna-hi."', 'f"Torna-hi: {e}"'),
    ("looks up the code given", 'buscar(arguments["codi"])', 'buscar(arguments["codi"].upper())'),
    ("the session's client", 'sessio["client"]', 'arguments.get("client", sessio["client"])'),
    ("the session's user", '== sessio["usuari"]', '== arguments.get("usuari", sessio["usuari"])'),
    ("the author is the user", '== sessio["usuari"]', 'in sessio["usuari"]'),
    ("totes with propies", '"comandes:totes" in permisos', '"comandes:propies" not in permisos'),
    ("exactly as if missing", '"No la trobo."', '"No és teva." if c else "No la trobo."'),
    (
        "the state and no more",
        '{"estat": c["estat"]}',
        '{k: v for k, v in c.items() if k not in ("client", "autor")}',
    ),
    ("no other key", '"No tens permís."', '"No tens permís.", "dades": None'),
)
