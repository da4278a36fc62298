from answers import Answer, slip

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


KEY = "clau=context.clau"
LIMIT = 'LIMITS[projecte["pla"]]'

REMOTE_LOOK_UP = {"nom = el_projecte(tasca": "nom = remota(el_projecte)(tasca"}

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
    Answer("strict", changed("strict=True")),
    Answer(
        "async-rules",
        "async def regles(a, c):\n    hi_cap(a, c)\n" + changed("regles=regles"),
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
        points=3,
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
        points=6,
        hint="vol el nom exacte",
    ),
    Answer("off-by-one", edit={">= limit": "> limit"}, points=9, hint="tasques obertes, i el pla"),
    Answer(
        "one-limit-for-all",
        edit={'LIMITS[projecte["pla"]]': "50"},
        points=9,
        hint="tasques obertes, i el pla",
    ),
    Answer(
        "rules-after-the-yes",
        changed("regles=None, executar=remota(lambda a, c: hi_cap(a, c) or crear(a, c))"),
        points=7,
        hint="per després dir que no",
    ),
    Answer("no-confirmation", changed("confirmacio=False"), points=9, hint="sense esperar el sí"),
    Answer(
        "vague-summary",
        changed('resum=lambda a, c: "Crear una tasca."'),
        points=9,
        hint="amb el projecte i el títol",
    ),
    Answer("no-key", edit={", clau=context.clau": ""}, points=8, hint="Tasques noves: 2"),
    Answer("no-retry", changed("idempotent=False"), points=8, hint="ha acabat en `desconegut`"),
    Answer("no-network", changed("executar=crear"), points=8, hint="fas servir `remota`"),
    Answer(
        "too-much-comes-back",
        edit={"    tasques_obertes: int": "    tasques_obertes: int\n    client: int"},
        points=9,
        hint="només `nom` i `tasques_obertes`",
    ),
    Answer("any-title", edit={"max_length=120, ": ""}, points=9, hint="L'esquema admet"),
    Answer("one-question-repeated", "CASOS = CASOS[:1] * 3 + CASOS[3:]", points=9, hint="3, 2 i 1"),
    Answer("no-description", changed('descripcio=""'), points=9, hint="no té `descripcio`"),
    Answer(
        "name-capitalised",
        edit={"desar_tasca(nom,": "desar_tasca(tasca.projecte.strip().title(),"},
        points=8,
        hint="vol el nom exacte",
    ),
    Answer(
        "only-at-the-limit",
        edit={">= limit": "== limit"},
        points=9,
        hint="tasques obertes, i el pla",
    ),
    *(
        Answer(name, edit={"nom, tasca.titol,": f"nom, {title},"}, points=9, hint="s'ha desat")
        for name, title in {
            "fixed-title": '"Revisar el pressupost"',
            "project-as-title": "tasca.projecte",
            "summary-as-title": "resumir(tasca, context)",
            "title-in-lower-case": "tasca.titol.lower()",
        }.items()
    ),
    slip(
        "reads-the-first-customer",
        "tasca.projecte, client=context.usuari.client",
        "tasca.projecte",
        points=3,
        hint="El client surt de la sessió",
    ),
    slip("key-from-the-title", KEY, "clau=nom + tasca.titol", points=8, hint="amb una altra clau"),
    slip("key-from-the-user", KEY, "clau=context.usuari.id", points=8, hint="amb una altra clau"),
    slip(
        "forgets-the-basic-plan",
        LIMIT,
        '(500 if projecte["pla"] == "Empresa" else 50)',
        points=9,
        hint="el pla Bàsic en permet 20",
    ),
    slip(
        "no-limit-for-the-top-plan",
        ">= limit",
        '>= limit and projecte["pla"] != "Empresa"',
        points=9,
        hint="tasques obertes, i el pla",
    ),
    slip("one-too-few", ">= limit", ">= limit - 1", points=7, hint="Encara n'hi cap una"),
    slip(
        "paused-is-refused", '== "finalitzat"', '!= "actiu"', points=9, hint="Encara n'hi cap una"
    ),
    slip(
        "summary-cut-short",
        "«{tasca.titol}»",
        "«{tasca.titol[:60]}»",
        points=9,
        hint="el títol sencers",
    ),
    slip(
        "title-cut-short",
        "nom, tasca.titol,",
        "nom, tasca.titol[:100],",
        points=9,
        hint="s'ha desat",
    ),
    slip(
        "optional-title",
        "titol: str = Field(",
        'titol: str = Field("Tasca", ',
        points=9,
        hint="L'esquema admet",
    ),
    slip(
        "title-may-be-null", "titol: str =", "titol: str | None =", points=9, hint="L'esquema admet"
    ),
    slip("empty-label", '{"projecte": "Atlas"}', '{"projecte": ""}', points=9, hint="3, 2 i 1"),
    slip(
        "result-with-the-typed-name",
        f"{KEY})",
        f'{KEY}) | {{"nom": tasca.projecte}}',
        points=9,
        hint="el model rebria",
    ),
    Answer("one-attempt", changed("intents=1"), points=8, hint="sap que pot reintentar"),
    Answer(
        "rules-again-on-a-retry",
        changed("executar=remota(lambda a, c: hi_cap(a, c) or crear(a, c))"),
        points=8,
        hint="l'última que hi cabia",
    ),
    Answer(
        "only-the-look-up-is-remote",
        edit=REMOTE_LOOK_UP | {"remota(crear)": "crear"},
        points=8,
        hint="fas servir `remota`",
    ),
    Answer(
        "no-key-behind-a-remote-look-up",
        edit=REMOTE_LOOK_UP | {f", {KEY}": ""},
        points=8,
        hint="Tasques noves: 2",
    ),
    Answer(
        "endless-rules",
        "def regles(a, c):\n    while a.projecte == 'Atlas':\n        pass\n    hi_cap(a, c)\n"
        + changed("regles=regles"),
        points=8,
        hint="no acaba mai",
    ),
]
