from answers.blind import right, wrong

PLAIN = right(
    "plain",
    """
def missatge_error(nom, disponibles):
    if not disponibles:
        return f"No existeix el projecte {nom}. L'usuari encara no en té cap."
    return f"No he trobat el projecte {nom}. Disponibles: {', '.join(disponibles)}."
CONCLUSIO = "Amb el missatge bo l'usuari pot triar un altre nom, perquè el model sap quins té."
""",
)
RIGHT = [
    PLAIN,
    right(
        "bullets, English",
        r"""
def missatge_error(nom, disponibles):
    lines = [f"Error: project {nom!s} was not found."]
    if disponibles:
        lines += ["Select one from this list:", *(f"- {d}" for d in sorted(disponibles))]
    else:
        lines.append("None exist yet, so ask the user to create one.")
    return "\n".join(lines)
CONCLUSIO = "Only the detailed error lets the user fix the name."
""",
    ),
    right(
        "a last conjunction, Spanish",
        '''
def missatge_error(nom, disponibles):
    inicio = "No encuentro «%s». " % nom
    match disponibles:
        case []:
            return inicio + "Todavía no tienes proyectos."
        case [uno]:
            return inicio + "Solo tienes " + uno + "."
        case [*otros, ultimo]:
            return inicio + "Tienes " + ", ".join(otros) + " y " + ultimo + "."
CONCLUSIO = """Con el error completo, el usuario sabe qué nombre
pedir; con «error», no puede hacer nada."""
''',
    ),
    right(
        "JSON text",
        """
import json
def missatge_error(nom, disponibles):
    dades = {"motiu": f"El projecte {nom} no existeix"}
    if disponibles:
        dades["disponibles"] = disponibles
    else:
        dades["consell"] = "Aquest usuari no ha creat cap projecte"
    return json.dumps(dades, ensure_ascii=False)
CONCLUSIO = "Un bon error permet continuar."
""",
    ),
    right(
        "a suggestion and a count",
        """
from difflib import get_close_matches
def missatge_error(nom, disponibles):
    if len(disponibles) == 0:
        return "L'usuari té 0 projectes: per això '{}' no existeix.".format(nom)
    text = f"'{nom}' no existeix. En té {len(disponibles)}: " + " / ".join(disponibles) + "."
    for semblant in get_close_matches(nom, disponibles, n=1):
        text += f" Potser volia dir {semblant}?"
    return text
CONCLUSIO = "Amb «error» només pot tornar-ho a provar; amb el meu, corregeix el nom."
""",
    ),
]
WRONG = wrong(
    PLAIN,
    ("returns a text", 'return f"No he', 'print(nom); f"No he'),
    ("always has the name", "existeix el projecte {nom}", "existeix el projecte"),
    ("has the name asked for", "trobat el projecte {nom}", "trobat el projecte Safir"),
    ("has the whole name", "trobat el projecte {nom}", "trobat el projecte {nom.split()[0]}"),
    ("two words on what failed", "No he trobat el projecte {nom}. Disponibles:", "Error {nom}:"),
    ("all the projects", "join(disponibles)", "join(disponibles[:5])"),
    ("all the projects, past ten", "join(disponibles)", "join(disponibles[:10])"),
    ("no project that is not there", "Disponibles:", "Per exemple, Atlas. Disponibles:"),
    ("no project when there is none", "no en té cap.", "no en té cap. Prova amb Boreal."),
    ("more than a space between", "', '.join", "' '.join"),
    ("something between", "', '.join", "''.join"),
    ("own sentence for no project", "if not disponibles", "if disponibles is None"),
    ("one project is not none", "if not disponibles", "if len(disponibles) <= 1"),
    ("no empty list", "no en té cap.", "no en té cap: {disponibles}"),
    ("no dangling colon", "no en té cap.", "no en té cap. Projectes: ."),
    ("no exception name", "No he trobat", "ProjecteNoTrobat: no he trobat"),
    ("no exception name for no project", "No existeix", "KeyError: no existeix"),
    ("no SQL", "Disponibles:", "SELECT nom FROM projectes dona:"),
    ("no path", "Disponibles:", "A dades/nubelia.db hi ha:"),
    ("writes the conclusion", 'CONCLUSIO = "Amb', 'CONCLUSIO = ""  # "Amb'),
)
