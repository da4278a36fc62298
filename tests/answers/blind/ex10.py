from answers.blind import right, wrong

COMMON = """
DESCRIPCIO = ("Afegeix una tasca a un projecte. Fes-la servir quan l'usuari vulgui apuntar feina. "
    "No serveix per a incidències de suport. Retorna el nom i les tasques obertes.")
CASOS = [
    Cas(pregunta=f"afegeix la tasca Pintar a {p}", eina="crear_tasca", arguments={"projecte": p})
    for p in ["Atlas", "Boreal", "Cierzo"]
] + [
    Cas(pregunta="obre un tiquet: no puc crear tasques", eina="crear_tiquet"),
    Cas(pregunta="quantes tasques té Atlas?", eina="consultar_projecte"),
    Cas(pregunta="gràcies!", eina=None),
]
CONCLUSIO = "Encara no. Sis preguntes són poques, i caldria provar-la amb el model de debò."
class Feta(BaseModel):
    nom: str
    tasques_obertes: int
"""
RULES = """
def trobar(a, c):
    try:
        return nubelia.obtenir_projecte(a.projecte, client=c.usuari.client)
    except nubelia.ProjecteNoTrobat:
        raise NoTrobat("No el trobo.")
def regles(a, c):
    p = trobar(a, c)
    if p["estat"] == "finalitzat" or p["tasques_obertes"] >= LIMITS[p["pla"]]:
        raise NoValid("No s'hi poden afegir tasques.")
def desar(a, c):
    return desar_tasca(trobar(a, c)["nom"], a.titol, client=c.usuari.client, clau=c.clau)
"""
PLAIN = right(
    "plain",
    COMMON,
    RULES,
    """
class Nova(BaseModel):
    projecte: str
    titol: str = Field(min_length=1, max_length=120)
CREAR_TASCA = Eina(
    nom="crear_tasca", descripcio=DESCRIPCIO, arguments=Nova, resultat=Feta,
    executar=remota(desar), permis="projectes:escriure", propietari=None, regles=regles,
    escriu=True, idempotent=True, resum=lambda a, c: f"Afegir «{a.titol}» a {a.projecte}",
)
""",
)
RIGHT = [
    PLAIN,
    right(
        "strips, names the exact project",
        COMMON,
        RULES,
        r"""
from typing import Annotated
from pydantic import StringConstraints
class Nova(BaseModel, extra="forbid"):
    titol: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120)]
    projecte: Annotated[str, Field(min_length=1, description="El nom del projecte")]
def resum(a, c):
    p = trobar(a, c)
    return f"Project: {p['nom']}\nTask: {a.titol}\nOpen tasks now: {p['tasques_obertes']}"
CREAR_TASCA = Eina(
    nom="crear_tasca", descripcio=DESCRIPCIO, arguments=Nova, resultat=Feta, intents=3,
    executar=remota(desar), permis="projectes:escriure", propietari=None, regles=regles,
    escriu=True, confirmacio=True, idempotent=True, resum=resum,
)
""",
    ),
    right(
        "methods, searches the list",
        COMMON,
        """
class Tarea(BaseModel):
    projecte: str
    titol: str = Field(..., min_length=1, max_length=120)
    def proyecto(self, c):
        return nubelia.obtenir_projecte(nom=self.projecte, client=int(c.usuari.client))
    def reglas(self, c):
        nombres = [p["nom"].casefold() for p in nubelia.projectes(client=c.usuari.client)]
        if self.projecte.strip().casefold() not in nombres:
            raise NoTrobat(f"No existe {self.projecte}")
        match self.proyecto(c):
            case {"estat": "finalitzat"}:
                raise NoValid("Finalizado")
            case {"tasques_obertes": n, "pla": plan} if n + 1 > LIMITS[plan]:
                raise NoValid("Lleno")
    def resumen(self, c):
        return "¿Añadir %s a %s?" % (self.titol, self.projecte)
    def guardar(self, c):
        fila = desar_tasca(projecte=self.proyecto(c)["nom"], titol=self.titol.strip(),
                           client=c.usuari.client, clau=c.clau)
        return Feta(**fila)
CREAR_TASCA = Eina(
    nom="crear_tasca", descripcio=DESCRIPCIO, arguments=Tarea, resultat=Feta,
    executar=remota(Tarea.guardar), permis="projectes:escriure", propietari=None,
    regles=Tarea.reglas, escriu=True, idempotent=True, resum=Tarea.resumen,
)
""",
    ),
    right(
        "from another tool, async rules",
        COMMON,
        RULES,
        """
from dataclasses import replace
from pydantic import constr, create_model
from docubot.nubelia.eines.comandes import MODIFICAR_COMANDA
async def comprovar_regles(a, c):
    regles(a, c)
Nova = create_model("Nova", projecte=(str, ...), titol=(constr(min_length=1, max_length=120), ...))
CREAR_TASCA = replace(
    MODIFICAR_COMANDA, nom="crear_tasca", descripcio=DESCRIPCIO, arguments=Nova, resultat=Feta,
    executar=remota(desar), permis="projectes:escriure", propietari=None, regles=comprovar_regles,
    resum=lambda a, c: f"{a.projecte} ← {a.titol}",
)
""",
    ),
    right(
        "strict, with an example and an owner",
        COMMON,
        RULES,
        """
class Nova(BaseModel):
    projecte: str = Field(description="Nom del projecte.")
    titol: str = Field(min_length=1, max_length=120, description="Entre 1 i 120 caràcters.")
@remota
def executar(arguments, context):
    fila = desar(arguments, context)
    return {camp: fila[camp] for camp in Feta.model_fields}
CREAR_TASCA = Eina(
    nom="crear_tasca", descripcio=DESCRIPCIO, arguments=Nova, resultat=Feta, strict=True,
    exemples=[{"projecte": "Atlas", "titol": "Pintar"}], executar=executar,
    permis="projectes:escriure", propietari=None, regles=regles, escriu=True, idempotent=True,
    resum=lambda a, c: 'Nova tasca "{0.titol}" ({0.projecte})'.format(a),
)
""",
    ),
]
WRONG = wrong(
    PLAIN,
    ("no other argument", "    projecte: str", "    projecte: str\n    urgent: bool = False"),
    ("both are required", "    projecte: str", '    projecte: str = "Boreal"'),
    ("a title of one character", "min_length=1", "min_length=2"),
    ("a title of 120 characters", "max_length=120", "max_length=119"),
    ("the permission", "projectes:escriure", "projectes:llegir"),
    ("the session's client", "a.projecte, client=c.usuari.client", "a.projecte"),
    ("a missing project is no_trobat", "raise NoTrobat", "raise NoValid"),
    ("boreal is Boreal", 'trobar(a, c)["nom"]', "a.projecte.capitalize()"),
    ("only a finished project", '== "finalitzat"', '!= "actiu"'),
    ("the limit", ">= LIMITS", "> LIMITS"),
    ("the limit of its plan", 'LIMITS[p["pla"]]', '(20 if p["pla"] == "Bàsic" else 50)'),
    ("the whole title in the summary", "{a.titol}", "{a.titol[:80]}"),
    ("the project in the summary", " a {a.projecte}", ""),
    ("asks for confirmation", "escriu=True", "escriu=True, confirmacio=False"),
    ("the title as it came", '"], a.titol', '"], " ".join(a.titol.split())'),
    ("two yeses are two tasks", "clau=c.clau", "clau=a.projecte + a.titol"),
    ("goes through remota", "remota(desar)", "desar"),
    ("also the last that fits", "def desar(a, c):", "def desar(a, c):\n    regles(a, c)"),
    ("only two fields", "    nom: str", "    nom: str\n    estat: str"),
    ("three different questions", '"Boreal", "Cierzo"]', '"Boreal", "Atlas"]'),
    ("a tool of the agent", '"crear_tiquet"', '"obrir_tiquet"'),
    ("the project is labelled", 'arguments={"projecte": p}', 'arguments={"titol": "Pintar"}'),
)
