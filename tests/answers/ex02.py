from answers import Answer


def returning(expression):
    return f"def missatge_error(nom, disponibles):\n    return {expression}"


RIGHT = [
    Answer(
        "bullets-in-english",
        start="starter",
        code="""
def missatge_error(name, available):
    lines = [f"Error: project {name!r} not found. Ask the user to pick one of these:"]
    lines += [f"- {project}" for project in sorted(available)] or ["(there are none yet)"]
    return "\\n".join(lines)

CONCLUSIO = "Depèn."
""",
    ),
    Answer(
        "suggests-the-closest",
        start="starter",
        code="""
from difflib import get_close_matches

def missatge_error(nom, disponibles):
    text = "No trobo «%s» i/o no hi tens accés." % nom
    for semblant in get_close_matches(nom, disponibles, 1):
        text += f" Potser és {semblant}."
    return text + f" Pots triar: {' / '.join(disponibles) or 'cap'}."

CONCLUSIO = '''Un error <b>ric</b> dona una sortida a l'usuari.'''
""",
    ),
    Answer(
        "as-json",
        """
import json
en_prosa = missatge_error

def missatge_error(nom, disponibles):
    return json.dumps({"error": en_prosa(nom, disponibles)})
""",
    ),
    Answer("select-in-prose", edit={'problema = f"': 'problema = f"Select one from the list. '}),
]

WRONG = [
    Answer(
        "says-nothing-when-there-are-none",
        edit={" L'usuari encara no té cap projecte: proposa-li que en creï un.": ""},
        points=7,
        hint="necessita una frase pròpia",
    ),
    Answer(
        "hard-coded",
        returning(
            "'No existeix cap projecte Safir. Projectes disponibles: Atlas, Boreal, Cierzo.'"
        ),
        points=1,
        hint="que no és als paràmetres",
    ),
    Answer(
        "lesson-sentence",
        returning(
            """f"No existeix cap projecte anomenat '{nom}'. " """
            """f"Projectes disponibles: {', '.join(disponibles)}." """.strip()
        ),
        points=7,
        hint="necessita una frase pròpia",
    ),
    Answer(
        "lesson-code",
        """
from docubot.nubelia import ProjecteNoTrobat, obtenir_projecte

def missatge_error(nom, disponibles):
    try:
        obtenir_projecte(nom)
    except ProjecteNoTrobat as error:
        return str(error)
""",
        points=4,
        hint="cada usuari té els seus projectes",
    ),
    Answer("just-error", returning("'error'"), points=1, hint="No diu quin projecte s'ha buscat"),
    Answer("no-alternatives", returning("f'No existeix {nom}.'"), points=4, hint="Hi falta"),
    Answer(
        "raw-list",
        returning("f'No existeix {nom}. Tria entre {disponibles}'"),
        points=7,
        hint="sense cap llista buida",
    ),
    Answer(
        "internals",
        edit={'problema = f"': 'problema = f"KeyError a api_projectes.py. '},
        points=9,
        hint="Conté detalls interns",
    ),
    Answer("prints", returning("print(nom, disponibles)"), points=1, hint="amb `return`"),
    Answer("no-conclusion", 'CONCLUSIO = " "', points=9, hint="Encara has d'escriure `CONCLUSIO`"),
    Answer(
        "only-the-first-five",
        edit={"join(disponibles)": "join(disponibles[:5])"},
        points=7,
        hint="Hi falta",
    ),
    Answer(
        "invents-one-when-there-are-none",
        edit={"en creï un.": "en creï un, com Atlas."},
        points=7,
        hint="no és als paràmetres",
    ),
    Answer(
        "no-name-when-there-are-none",
        edit={"{problema} L'usuari": "L'usuari"},
        points=8,
        hint="No diu quin projecte s'ha buscat",
    ),
    Answer(
        "lower-case-sql",
        edit={'problema = f"': 'problema = f"select * from projectes. '},
        points=9,
        hint="Conté detalls interns",
    ),
]

JOIN = "', '.join(disponibles)"
RIGHT += [
    Answer(
        "own-sentence-with-the-usual-words",
        returning(
            """f"'{nom}' no existe. No hay proyectos" + """
            """(f" con ese nombre. Hay: {', '.join(disponibles)}." if disponibles else ".")"""
        ),
    ),
    Answer("quoted-names", edit={JOIN: "' '.join(map(repr, disponibles))"}),
    Answer("advice-after-the-list", edit={'disponibles)}."': "disponibles)}, o crea'n un.\""}),
    Answer("a-link", edit={"en creï un.": "en creï un a https://nubelia.example/projectes/nou."}),
]
WRONG += [
    Answer(name, edit={JOIN: listed}, points=7, hint=hint)
    for name, listed, hint in [
        ("names-run-together", "''.join(disponibles)", "on acaba cada nom"),
        ("names-between-spaces", "' '.join(disponibles)", "on acaba cada nom"),
        ("only-the-first-fifty", "', '.join(disponibles[:50])", "Hi falta"),
        ("offers-the-missing-one", "', '.join([nom, *disponibles])", "un nom de més"),
        ("offers-a-demo-first", "', '.join(['Demo', *disponibles])", "un nom de més"),
        ("offers-a-demo", "', '.join([*disponibles, 'Demo'])", "un nom de més"),
    ]
]
WRONG += [
    Answer(
        "bla-bla",
        returning("f'{nom} bla bla {disponibles or 0}'"),
        points=5,
        hint="necessita una frase pròpia",
    ),
    Answer(
        "only-the-closest",
        "from difflib import get_close_matches as near",
        {JOIN: "', '.join(near(nom, disponibles, 1, 0.8) or disponibles)"},
        points=7,
        hint="Hi falta",
    ),
    Answer(
        "singular-but-no-empty-case",
        returning(
            "f'No existeix {nom}. Tens ' + ('només ' if len(disponibles) == 1 else 'aquests ')"
            " + ', '.join(disponibles)"
        ),
        points=7,
        hint="necessita una frase pròpia",
    ),
    *(
        Answer(name, edit={'problema = f"': f'problema = f"{text} '}, points=9, hint="interns")
        for name, text in {
            "a-class": "ProjectNotFound:",
            "a-path": "(/var/lib/nubelia)",
            "a-query": "select id from projectes",
            "a-frame": "line 42, in buscar:",
            "a-condition": "where nom = ?",
        }.items()
    ),
]
RIGHT += [  # the statement lets the case of a name change
    Answer("lowers-the-name", edit={"'{nom}'": "'{nom.lower()}'"}),
    Answer("titles-the-projects", edit={JOIN: "', '.join(map(str.title, disponibles))"}),
]
