from answers import Answer

CASES = """
CASOS = [
    *(Cas(pregunta=f"nova tasca a {p}: provar", eina="crear_tasca", arguments={"projecte": p})
      for p in ("Atlas", "Boreal", "Cierzo")),
    Cas(pregunta="obre una incidència", eina="crear_tiquet"),
    Cas(pregunta="quins projectes tinc?", eina="llistar_projectes"),
    Cas(pregunta="hola", eina=None),
]
CONCLUSIO = "Falta provar-ho amb un model de debò."
"""


def changed(fields):
    return f"from dataclasses import replace\nCREAR_TASCA = replace(CREAR_TASCA, {fields})"


RIGHT = [
    Answer("title-stripped", edit={"nom, tasca.titol,": "nom, titol=tasca.titol.strip(),"}),
    # What any time limit becomes on a machine that is busy enough.
    Answer("no-time-to-answer", changed("temps_limit=1e-9")),
    Answer(
        "remote-look-ups-and-lambdas",
        start="starter",
        code="""
from typing import Annotated

class Entrada(BaseModel):
    titol: Annotated[str, Field(min_length=1, max_length=120)]
    projecte: str

class Sortida(BaseModel):
    tasques_obertes: int
    nom: str

llegir = remota(lambda a, c: nubelia.obtenir_projecte(a.projecte, client=c.usuari.client))

def regles(a, c):
    p = llegir(a, c)
    if p["estat"] == "finalitzat" or p["tasques_obertes"] + 1 > LIMITS[p["pla"]]:
        raise NoValid("No s'hi poden afegir més tasques.")

CREAR_TASCA = Eina(
    nom="crear_tasca", arguments=Entrada, resultat=Sortida, escriu=True, confirmacio=True,
    descripcio="Afegeix una tasca a un projecte quan l'usuari ho demana. No obre tiquets.",
    executar=remota(lambda a, c: desar_tasca(
        llegir(a, c)["nom"], a.titol, client=c.usuari.client, clau=c.clau)),
    permis="projectes:escriure", propietari=None, regles=regles, idempotent=True, intents=3,
    resum=lambda a, c: f"{a.projecte.upper()}: {a.titol!r}",
)
"""
        + CASES,
    ),
    Answer(
        "list-search-and-own-result",
        start="starter",
        code="""
from pydantic import create_model
from docubot import guarda as g

def troba(a, c):
    seus = {p["nom"].lower(): p for p in nubelia.projectes(client=c.usuari.client)}
    if a.projecte.lower() not in seus:
        raise g.NoTrobat("No tens aquest projecte.", "inexistent")
    return seus[a.projecte.lower()]

def regles(a, c):
    if troba(a, c)["estat"] not in ("actiu", "en pausa"):
        raise NoValid("Ja està acabat.")
    if not troba(a, c)["tasques_obertes"] < LIMITS[troba(a, c)["pla"]]:
        raise NoValid("Massa tasques.")

@remota
def fes(a, c):
    fila = desar_tasca(troba(a, c)["nom"], a.titol, client=c.usuari.client, clau=c.clau)
    return {camp: fila[camp] for camp in ("nom", "tasques_obertes")}

CREAR_TASCA = Eina(
    nom="crear_tasca",
    descripcio="Per crear o afegir tasques als projectes. Retorna quantes n'hi ha d'obertes.",
    arguments=create_model("A", projecte=str, titol=(str, Field(pattern="^.{1,120}$"))),
    resultat=create_model("R", nom=str, tasques_obertes=int),
    executar=fes, permis="projectes:escriure", propietari=None, regles=regles, escriu=True,
    idempotent=True, resum=lambda a, c: "Nova tasca a " + a.projecte + ": " + a.titol,
)
"""
        + CASES,
    ),
]

WRONG = [
    Answer(
        "hard-coded",
        changed('executar=remota(lambda a, c: {"nom": "Delta", "tasques_obertes": 8})'),
        points=3,
        hint="Tasques noves: cap",
    ),
    Answer(
        "lesson-code",
        "from dataclasses import replace\n"
        "from docubot.avaluacio import llegir_casos\n"
        "from docubot.nubelia.eines import CREAR_TIQUET\n"
        'CREAR_TASCA, CASOS = replace(CREAR_TIQUET, nom="crear_tasca"), llegir_casos()',
        points=1,
        hint="han de ser `projecte` i `titol`",
    ),
    Answer(
        "default-customer",
        edit={"tasca.titol, client=context.usuari.client": "tasca.titol, client=1"},
        points=7,
        hint="El client surt de la sessió",
    ),
    Answer("read-permission", changed('permis="projectes:llegir"'), points=8, hint="el permís"),
    Answer(
        "not-found-untranslated",
        edit={"raise NoTrobat(str(error)) from error": "raise"},
        points=8,
        hint="Llances `NoTrobat`?",
    ),
    Answer(
        "name-as-typed",
        edit={"desar_tasca(nom,": "desar_tasca(tasca.projecte,"},
        points=8,
        hint="vol el nom exacte",
    ),
    Answer("off-by-one", edit={">= limit": "> limit"}, points=9, hint="passaria del límit"),
    Answer(
        "one-limit-for-all",
        edit={'LIMITS[projecte["pla"]]': "50"},
        points=7,
        hint="el límit depèn del pla",
    ),
    Answer(
        "rules-after-the-yes",
        changed("regles=None, executar=remota(lambda a, c: hi_cap(a, c) or crear(a, c))"),
        points=9,
        hint="per després dir que no",
    ),
    Answer("no-confirmation", changed("confirmacio=False"), points=9, hint="sense esperar el sí"),
    Answer(
        "vague-summary",
        changed('resum=lambda a, c: "Crear una tasca."'),
        points=9,
        hint="amb el projecte i el títol",
    ),
    Answer("no-key", edit={", clau=context.clau": ""}, points=8, hint="2 a Delta del client 1"),
    Answer("no-retry", changed("idempotent=False"), points=8, hint="ha acabat en `desconegut`"),
    Answer("no-network", changed("executar=crear"), points=8, hint="fas servir `remota`"),
    Answer(
        "too-much-comes-back",
        edit={"    tasques_obertes: int": "    tasques_obertes: int\n    client: int"},
        points=9,
        hint="només `nom` i `tasques_obertes`",
    ),
    Answer("any-title", edit={"max_length=120, ": ""}, points=9, hint="de 121 caràcters"),
    Answer("one-question-repeated", "CASOS = CASOS[:1] * 3 + CASOS[3:]", points=9, hint="3, 2 i 1"),
    Answer("no-description", changed('descripcio=""'), points=9, hint="no té `descripcio`"),
    Answer(
        "name-capitalised",
        edit={"desar_tasca(nom,": "desar_tasca(tasca.projecte.strip().title(),"},
        points=8,
        hint="vol el nom exacte",
    ),
    Answer("only-at-the-limit", edit={">= limit": "== limit"}, points=9, hint="Ja passa del límit"),
    *(
        Answer(name, edit={"nom, tasca.titol,": f"nom, {title},"}, points=9, hint="s'ha desat")
        for name, title in {
            "fixed-title": '"Revisar el pressupost"',
            "project-as-title": "tasca.projecte",
            "summary-as-title": "resumir(tasca, context)",
            "title-in-lower-case": "tasca.titol.lower()",
        }.items()
    ),
]
