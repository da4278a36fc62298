from answers import Answer

RIGHT = [
    Answer(
        "table-of-functions",
        start="starter",
        code="""
import docubot.nubelia as api

EINA_LLISTAR_PROJECTES = dict(
    name="llistar_projectes",
    description="Retorna la llista de tots els projectes de l'usuari (nom i estat). "
    "Usa-la si vol saber quins projectes té o en què treballa. No és per a un sol projecte.",
    input_schema={"type": "object", "properties": {}, "required": []},
)

def llistar_projectes():
    print("llistant...")
    return [{clau: p[clau] for clau in ("estat", "nom")} for p in reversed(api.projectes())]

def executar_eina(nom, arguments):
    taula = {"llistar_projectes": llistar_projectes, "consultar_projecte": api.obtenir_projecte}
    return taula[nom](**arguments)
""",
    ),
    Answer(
        "sql-and-delegation",
        start="starter",
        code="""
from docubot.eines import executar_eina as executar_la_d_abans

EINA_LLISTAR_PROJECTES = {
    "name": "llistar_projectes",
    "description": "Mostra tots els projectes que té l'usuari i en quin estat són. Serveix per "
    "a «quins projectes tinc?», «quants en tinc?» o «en què treballo?».",
    "input_schema": {"type": "object", "additionalProperties": False},
}

def llistar_projectes():
    from docubot.nubelia import connexio_lectura
    with connexio_lectura() as c:
        return list(map(dict, c.execute("SELECT nom, estat FROM projectes WHERE client = 1")))

def executar_eina(eina, args):
    return llistar_projectes() if eina == "llistar_projectes" else executar_la_d_abans(eina, args)
""",
    ),
    Answer("any-exception", edit={"raise ErrorEina(": "raise NotImplementedError("}),
]

WRONG = [
    Answer(
        "hard-coded",
        """
def llistar_projectes():
    return [
        {"nom": "Atlas", "estat": "actiu"},
        {"nom": "Boreal", "estat": "en pausa"},
        {"nom": "Cierzo", "estat": "finalitzat"},
    ]
""",
        points=8,
        hint="consultar Nubelia a cada crida",
    ),
    Answer(
        "lesson-code",
        "from docubot.eines import executar_eina\nllistar_projectes = projectes",
        points=6,
        hint="Queda't només amb `nom` i `estat`",
    ),
    Answer(
        "the-courses-own-tool",
        "from docubot.nubelia.eines import LLISTAR_PROJECTES\n"
        "EINA_LLISTAR_PROJECTES = LLISTAR_PROJECTES.definicio",
        points=6,
        hint="Escriu-ne una de teva",
    ),
    Answer(
        "every-customer",
        """
def llistar_projectes():
    from docubot.nubelia import connexio_lectura
    with connexio_lectura() as c:
        return list(map(dict, c.execute("SELECT nom, estat FROM projectes")))
""",
        points=8,
        hint="d'aquest usuari i cap més",
    ),
    Answer(
        "names-only",
        edit={'{"nom": projecte["nom"], "estat": projecte["estat"]}': 'projecte["nom"]'},
        points=5,
        hint="una llista de diccionaris",
    ),
    Answer(
        "copied-schema",
        'EINA_LLISTAR_PROJECTES["input_schema"] = EINA_CONSULTAR_PROJECTE["input_schema"]',
        points=6,
        hint="no té cap argument",
    ),
    Answer(
        "no-schema",
        'del EINA_LLISTAR_PROJECTES["input_schema"]',
        points=6,
        hint="l'API l'ha rebutjada",
    ),
    Answer(
        "json-result",
        "import json",
        edit={"return llistar_projectes()": "return json.dumps(llistar_projectes())"},
        points=8,
        hint="tal qual",
    ),
    Answer(
        "error-as-result",
        edit={"raise ErrorEina(": "return str("},
        points=9,
        hint="una eina que no existeix",
    ),
    Answer(
        "forgets-the-first-tool",
        edit={'nom == "consultar_projecte"': "False"},
        points=7,
        hint="No existeix cap eina anomenada 'consultar_projecte'",
    ),
    Answer(
        "raises-by-a-typo",
        edit={"raise ErrorEina(": "raise ErorEina("},
        points=9,
        hint="per accident",
    ),
]


def described(description):
    return f'EINA_LLISTAR_PROJECTES["description"] = {description!r}'


# Routing earns points, so it must be fair: all of these good descriptions get full marks.
DESCRIPTIONS = [
    "Llista tots els projectes de l'usuari amb el seu nom i estat. Fes-la servir quan pregunti "
    "quins projectes té. No la facis servir per a un projecte concret.",
    "Retorna el nom i l'estat de tots els projectes de l'usuari. Usa-la quan vulgui una visió "
    "general o no anomeni cap projecte; per als detalls d'un de sol, usa consultar_projecte.",
    "Dona la llista completa dels projectes que l'usuari té a Nubelia. Exemples: «quins "
    "projectes tinc?», «en què estic treballant?». Dona noms i estats, no tasques ni dates.",
    "Enumera els projectes del compte, cadascun amb nom i estat. Crida-la si l'usuari vol veure "
    "tots els seus projectes o saber quants en té, però no si pregunta com va un en particular.",
    "Mostra quins projectes té ara mateix l'usuari i en quin estat es troba cadascun. No "
    "necessita arguments. Si la pregunta és sobre un projecte amb nom, no és aquesta eina.",
    "Inventari dels projectes de l'usuari (nom i estat). Quan: demana la llista, vol veure'ls "
    "tots o no recorda com es diuen. Quan no: demana les tasques o el responsable d'un projecte.",
    "Fes servir aquesta eina quan l'usuari vulgui saber quins són els seus projectes. Retorna "
    "una llista de noms i estats. No serveix per consultar-ne un de sol ni per crear-ne.",
    "Obté un resum de tots els projectes actuals del client: només el nom i l'estat. Útil per a "
    "preguntes generals com 'quins projectes hi ha?'. Per a 'com va X?', tria l'altra eina.",
    "Lista todos los proyectos del usuario con su nombre y estado. Úsala cuando pregunte qué "
    "proyectos tiene. No la uses para un proyecto concreto.",
    "Lists all of the user's projects with their name and status. Use it when the user asks "
    "which projects they have. Do not use it for details about one specific project.",
    "Retorna el nom i l'estat de tots els projectes de l'usuari.",
    "Llista tots els projectes de l'usuari. Fes-la servir quan pregunti quins projectes té.",
    "Enumera els projectes que té l'usuari ara mateix. Útil quan no diu cap nom de projecte. "
    "No dona tasques ni detalls.",
    "Mostra tots els projectes de l'usuari i com estan. NO serveix per consultar l'estat d'un "
    "projecte concret ni les seves tasques.",
    "Inventari dels projectes actius, en pausa o finalitzats de l'usuari, sense arguments. "
    "Per saber-ne més d'un, crida consultar_projecte.",
    "Llista tots els projectes de l'usuari, amb nom i estat",
    "Devuelve el nombre y el estado de los proyectos del usuario.",
    "Returns the name and the state of every project.",
    "Get an overview of all projects. Don't use it for how-to questions or a single project.",
]
GOOD_DESCRIPTIONS = [
    Answer(f"description-{number}", described(text)) for number, text in enumerate(DESCRIPTIONS, 1)
]
WRONG += [
    Answer(name, described(text), points=8, hint="quan s'ha de fer servir")
    for name, text in {
        "thin-description": "bla bla bla",
        "description-of-nothing": "Fes-la servir sempre, per a qualsevol pregunta.",
        "description-of-something-else": "Llista les factures de l'usuari.",
    }.items()
]
WRONG.append(
    Answer(
        "copied-description",
        'EINA_LLISTAR_PROJECTES["description"] = EINA_CONSULTAR_PROJECTE["description"]',
        points=6,
        hint="Escriu-ne una de teva",
    )
)
WRONG += [
    Answer(
        f"description-of-{len(text.split())}-words",
        described(text),
        points=8,
        hint="quan s'ha de fer servir",
    )
    for text in ("proyectos", "projectes " * 12, "Tots els projectes.")
]

RAISE = 'raise ErrorEina(f"No existeix cap eina anomenada {nom!r}.")'
LOOK_UP = 'return obtenir_projecte(arguments.get("nom"))'
RIGHT += [Answer("type-error-on-purpose", edit={"raise ErrorEina(": "raise TypeError("})]
WRONG += [
    Answer(name, edit={old: new}, points=points, hint=hint)
    for name, old, new, points, hint in [
        ("raises-a-text", RAISE, 'raise "No existeix"', 9, "per accident"),
        ("calls-none", RAISE, "{}.get(nom)()", 9, "per accident"),
        ("any-global", RAISE, "return globals()[nom](**arguments)", 9, "una eina que no existeix"),
        ("by-prefix", 'nom == "llistar_projectes"', '"llistar" in nom', 9, "no existeix"),
        ("by-arguments", 'nom == "llistar_projectes"', "not arguments", 9, "no existeix"),
        ("first-twenty", "in projectes()]", "in projectes()[:20]]", 8, "tots els projectes"),
        (
            "not-the-finished",
            "in projectes()]",
            'in projectes() if projecte["estat"] != "finalitzat"]',
            8,
            "tots els projectes",
        ),
        ("none-when-empty", "in projectes()]", "in projectes()] or None", 6, "una llista"),
        (
            "cached",
            "def llistar_projectes",
            "from functools import cache\n@cache\ndef llistar_projectes",
            8,
            "a cada crida",
        ),
        (
            "own-search",
            LOOK_UP,
            'return {p["nom"]: p for p in projectes()}[arguments["nom"]]',
            7,
            "Deixa passar",
        ),
        (
            "another-exception",
            LOOK_UP,
            f"try: {LOOK_UP}\n        except ErrorEina: raise ValueError('No')",
            9,
            "Deixa passar",
        ),
    ]
]
