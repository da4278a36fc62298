"""Les comandes: una eina per mirar i una altra per tocar."""

from typing import Literal

from pydantic import BaseModel, Field

from docubot import nubelia
from docubot.editions import _
from docubot.guarda import Context, Eina, NoTrobat, NoValid
from docubot.nubelia.api_comandes import MAX_IMPORT, impediment
from docubot.nubelia.eines.pont import MAX_NUMERO, TEMPS_LIMIT, client_de, remota
from docubot.nubelia.operacions import Fila


class QuinaComanda(BaseModel):
    numero: int = Field(ge=1, le=MAX_NUMERO, description=_("Número de la comanda."))


class CanviComanda(QuinaComanda):
    quantitat: int = Field(ge=1, le=100, description=_("Quantitat total d'unitats, d'1 a 100."))


class EstatComanda(BaseModel):
    numero: int
    estat: Literal["en preparació", "enviada", "lliurada"]
    data_lliurament: str


class ComandaModificada(BaseModel):
    numero: int
    quantitat: int


def _comanda(arguments: QuinaComanda) -> Fila:
    if comanda := nubelia.obtenir_comanda(arguments.numero):
        return comanda
    raise NoTrobat(_("La comanda ja no existeix."), "inexistent")


def es_pot_modificar(canvi: CanviComanda, context: Context) -> None:
    motiu = impediment(_comanda(canvi), canvi.quantitat)
    if motiu:
        missatge, codi = motiu
        raise NoValid(missatge, codi)


def resumir_canvi(canvi: CanviComanda, context: Context) -> str:
    comanda = _comanda(canvi)
    resum = _(
        "Canviar la comanda {numero} ({article}) de {abans} a {despres} unitats. "
        "Costarà {euros} euros."
    )
    return resum.format(
        numero=canvi.numero,
        article=comanda["article"],
        abans=comanda["quantitat"],
        despres=canvi.quantitat,
        euros=canvi.quantitat * comanda["preu_euros"],
    )


def modificar(canvi: CanviComanda, context: Context) -> Fila:
    client = int(context.usuari.client)
    return nubelia.modificar_comanda(
        canvi.numero, canvi.quantitat, client=client, clau=context.clau
    )


def propietari(arguments: QuinaComanda) -> int | None:
    return client_de(nubelia.obtenir_comanda(arguments.numero))


CONSULTAR_ESTAT_COMANDA = Eina(
    nom="consultar_estat_comanda",
    descripcio=_(
        "Consulta l'estat d'una comanda de material. Fes-la servir quan l'usuari pregunti com "
        "va, on és o quan arribarà una comanda. No la facis servir per canviar-la. Retorna "
        "l'estat i la data de lliurament (AAAA-MM-DD)."
    ),
    arguments=QuinaComanda,
    resultat=EstatComanda,
    executar=remota(lambda arguments, context: _comanda(arguments)),
    permis="comandes:llegir",
    propietari=propietari,
    escriu=False,
    temps_limit=TEMPS_LIMIT,
)

MODIFICAR_COMANDA = Eina(
    nom="modificar_comanda",
    descripcio=_(
        "Modifica la quantitat d'unitats d'una comanda en preparació, i per tant l'import, que "
        "no pot passar de {max_import} euros. Fes-la servir quan l'usuari demani canviar la "
        "quantitat. No la facis servir per saber-ne l'estat. L'aplicació demana la "
        "confirmació. Retorna la quantitat nova."
    ).format(max_import=MAX_IMPORT),
    arguments=CanviComanda,
    resultat=ComandaModificada,
    executar=remota(modificar),
    permis="comandes:escriure",
    propietari=propietari,
    regles=es_pot_modificar,
    escriu=True,
    resum=resumir_canvi,
    idempotent=True,
    temps_limit=TEMPS_LIMIT,
)
