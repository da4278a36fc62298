"""El cercador de la wiki, com una eina més."""

from pathlib import Path

from pydantic import BaseModel, Field

from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.guarda import Context, Eina, NoDisponible, NoTrobat
from docubot.nubelia.documentacio import WIKI, cercar_documentacio


class Cerca(BaseModel):
    consulta: str = Field(
        min_length=1, max_length=500, description=_("Text de la cerca: paraules clau, en català.")
    )


class Fragment(BaseModel):
    font: str
    text: str


class Fragments(BaseModel):
    fragments: list[Fragment]


def eina_documentacio(wiki: Path = WIKI) -> Eina[Cerca]:
    """L'eina `cercar_documentacio` sobre les pàgines Markdown d'una carpeta."""

    def cercar(cerca: Cerca, __: Context) -> dict[str, object]:
        try:
            fragments = cercar_documentacio(cerca.consulta, wiki=wiki)
        except ErrorDocuBot as error:
            raise NoDisponible(str(error), "wiki_illegible") from error
        if not fragments:
            raise NoTrobat(_("No s'ha trobat res sobre això a la documentació."), "cap_fragment")
        return {"fragments": fragments}

    return Eina(
        nom="cercar_documentacio",
        descripcio=(
            _(
                "Cerca a la documentació de Nubelia. Fes-la servir quan l'usuari pregunti com "
                "funciona Nubelia o com es fa una cosa («com arxivo un projecte?»), i per als "
                "límits i els preus dels plans, les factures, el compte, les integracions i "
                "l'horari de suport. No la facis servir per a les dades actuals de l'usuari. "
                "Retorna fins a tres fragments amb la seva font: cita-la a la resposta."
            )
        ),
        arguments=Cerca,
        resultat=Fragments,
        executar=cercar,
        permis="documentacio:llegir",
        propietari=None,  # la wiki és la mateixa per a tothom
        escriu=False,
    )


CERCAR_DOCUMENTACIO = eina_documentacio()
