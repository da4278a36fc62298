"""Dels errors de Nubelia als estats de la guarda."""

from collections.abc import Callable
from typing import Any, TypeVar

from docubot.editions import _
from docubot.guarda import Context, NoDisponible, NoTrobat
from docubot.nubelia.api_projectes import ProjecteNoTrobat
from docubot.nubelia.operacions import Fila
from docubot.nubelia.xarxa import per_la_xarxa

A = TypeVar("A")

TEMPS_LIMIT = 2.0  # segons
MAX_NUMERO = 999_999


def remota(funcio: Callable[[A, Context], Any]) -> Callable[[A, Context], Any]:
    """Fa passar una eina per la xarxa. Un `TimeoutError` no es tradueix: no sabem què ha passat."""
    enviar = per_la_xarxa(funcio)

    def executar(arguments: A, context: Context) -> Any:
        try:
            return enviar(arguments, context)
        except ConnectionRefusedError as error:  # aquí sí que sabem que no hi ha arribat res
            raise NoDisponible(
                _(
                    "Nubelia està fora de servei i no s'ha fet res. Es pot tornar a provar més "
                    "tard."
                ),
                "servei_caigut",
            ) from error
        except ProjecteNoTrobat as error:
            raise NoTrobat(str(error), "inexistent") from error

    return executar


def client_de(fila: Fila | None) -> int | None:
    return fila["client"] if fila else None
