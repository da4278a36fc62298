from answers.blind import right, wrong

PLAIN = right(
    "plain",
    """
EINA_LLISTAR_PROJECTES = {
    "name": "llistar_projectes",
    "description": "Retorna el nom i l'estat de tots els projectes de l'usuari. Fes-la servir "
    "quan pregunti quins projectes té o quants en té. No la facis servir per a un sol projecte.",
    "input_schema": {"type": "object", "properties": {}},
}
def llistar_projectes():
    return [{"nom": p["nom"], "estat": p["estat"]} for p in projectes()]
def executar_eina(nom, arguments):
    if nom == "llistar_projectes":
        return llistar_projectes()
    if nom == "consultar_projecte":
        return obtenir_projecte(arguments["nom"])
    raise ErrorEina(f"No conec {nom}")
""",
)
RIGHT = [
    PLAIN,
    right(
        "table of functions, English",
        """
EINA_LLISTAR_PROJECTES = dict(
    name="llistar_projectes",
    description="Lists all the user's projects, with the name and status of each. Use it when "
    "they ask which projects they have. Do not use it for one named project or how-to questions.",
    input_schema=dict(type="object", properties={}, required=[], additionalProperties=False),
)
def llistar_projectes():
    return list(map(lambda p: {k: p[k] for k in ("estat", "nom")}, projectes()))
def executar_eina(nom, arguments):
    table = {
        "llistar_projectes": llistar_projectes,
        "consultar_projecte": lambda: obtenir_projecte(nom=arguments["nom"]),
    }
    if nom not in table:
        raise ValueError("Unknown tool")
    return table[nom]()
""",
    ),
    right(
        "match, Spanish",
        """
EINA_LLISTAR_PROJECTES = {
    "name": "llistar_projectes",
    "description": "Devuelve la lista de todos los proyectos del usuario, con su nombre y estado. "
    "Úsala si pregunta qué proyectos tiene. No sirve para el detalle de un proyecto concreto.",
    "input_schema": {"type": "object"},
}
def llistar_projectes():
    lista = []
    for p in projectes():
        lista.append(dict(nom=p.get("nom"), estat=p.get("estat")))
    return lista
def executar_eina(nom, arguments):
    print("Ejecuto", nom)
    match nom:
        case "consultar_projecte":
            return obtenir_projecte(**arguments)
        case "llistar_projectes":
            return llistar_projectes(**arguments)
        case _:
            raise NotImplementedError(nom)
""",
    ),
    right(
        "pandas and an error class",
        """
import pandas as pd
class EinaDesconeguda(Exception):
    pass
EINA_LLISTAR_PROJECTES = {
    **EINA_CONSULTAR_PROJECTE,
    "name": "llistar_projectes",
    "description": "Dona una visió general de la cartera: cada projecte amb el seu nom i estat "
    "(actiu, en pausa, finalitzat). Útil per a «què tinc en marxa?» o «llista els meus projectes». "
    "Si l'usuari n'anomena un, com ara Atlas, fes servir consultar_projecte.",
    "input_schema": {"type": "object", "properties": {}, "required": []},
}
def llistar_projectes():
    return pd.DataFrame(projectes(), columns=["nom", "estat"]).to_dict("records")
def executar_eina(nom, arguments):
    if nom not in (EINA_LLISTAR_PROJECTES["name"], EINA_CONSULTAR_PROJECTE["name"]):
        raise EinaDesconeguda
    return llistar_projectes() if nom[0] == "l" else obtenir_projecte(arguments.get("nom"))
""",
    ),
    right(
        "sorted, raises KeyError on purpose",
        '''
from docubot import nubelia
EINA_LLISTAR_PROJECTES = {
    "name": "llistar_projectes",
    "description": """Llista els projectes de l'usuari.
    Quan: vol saber quins té, o quins estan actius o en pausa.
    Quan no: parla d'un projecte concret, o pregunta com es crea o s'arxiva un projecte.
    Retorna: nom i estat.""",
    "input_schema": {"type": "object", "properties": {}},
}
def llistar_projectes():
    parelles = sorted(((p["nom"], p["estat"]) for p in nubelia.projectes()), reverse=True)
    return [{"nom": nom, "estat": estat} for nom, estat in parelles]
def executar_eina(nom, arguments=None):
    if nom == "consultar_projecte":
        dades = nubelia.obtenir_projecte(arguments["nom"])
    elif nom == "llistar_projectes":
        dades = llistar_projectes()
    else:
        raise KeyError(nom)
    return dades
''',
    ),
]
WRONG = wrong(
    PLAIN,
    ("is called llistar_projectes", '"name": "llistar_projectes"', '"name": "llista_projectes"'),
    ("has no argument", '"properties": {}', '"properties": {"estat": {"type": "string"}}'),
    ("requires no argument", '"properties": {}', '"properties": {}, "required": ["nom"]'),
    ("has an input_schema", '"input_schema"', '"parameters"'),
    ("only nom and estat", '"estat": p["estat"]', '"estat": p["estat"], "pla": p["pla"]'),
    ("one per project", "in projectes()]", 'in projectes() if p["estat"] != "finalitzat"]'),
    ("one per project, past three", "in projectes()]", "in projectes()[:3]]"),
    ("empty list with no project", "in projectes()]", "in projectes()] or None"),
    ("the name as it is", '"nom": p["nom"]', '"nom": p["nom"].capitalize()'),
    (
        "data of the moment",
        "def llistar_projectes():",
        "import functools\n@functools.cache\ndef llistar_projectes():",
    ),
    ("data as they are", "return llistar_projectes()", 'return {"projectes": llistar_projectes()}'),
    ("an empty list as it is", "return llistar_projectes()", 'return llistar_projectes() or "Cap"'),
    ("raises on an unknown tool", "raise ErrorEina", "return ErrorEina"),
    ("an accidental NameError", "raise ErrorEina", "raise EinaError"),
    ("raises on a similar name", 'nom == "llistar_projectes"', 'nom.startswith("llistar")'),
    ("raises on part of a name", 'nom == "consultar_projecte"', 'nom in ("consultar_projecte")'),
    ("the project asked for", 'arguments["nom"]', '"Atlas"'),
)
