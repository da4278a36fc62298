"""Les set maneres com pot acabar una crida, i les excepcions que l'aturen."""

from collections.abc import Iterable
from enum import StrEnum

from .llengua import _

try:
    from ..errors import ErrorEina as ErrorEina
except ImportError:  # la guarda, copiada a part

    class ErrorEina(Exception):  # type: ignore[no-redef]
        """Una fallada prevista d'una eina. El text és per al model."""


class Estat(StrEnum):
    """El model rep sempre un d'aquests estats: un error no es pot confondre amb unes dades."""

    COMPLETAT = "completat"
    NO_TROBAT = "no_trobat"
    NO_AUTORITZAT = "no_autoritzat"
    NO_DISPONIBLE = "no_disponible"
    NO_VALID = "no_valid"
    PENDENT_CONFIRMACIO = "pendent_confirmacio"
    DESCONEGUT = "desconegut"


class Rebuig(Exception):
    """Atura una crida. El `missatge` és per al model; el `codi` i els `camps`, per al registre."""

    estat = Estat.NO_VALID

    def __init__(self, missatge: str, codi: str = "", camps: Iterable[str] = ()) -> None:
        super().__init__(missatge)
        self.codi = codi or self.estat.value
        self.camps = tuple(camps)


class NoValid(Rebuig):
    """Els arguments no tenen la forma que cal, o una regla de negoci no els admet."""


class NoTrobat(Rebuig):
    """El recurs no existeix, o és d'algú altre: des de fora s'ha de veure igual."""

    estat = Estat.NO_TROBAT


class NoAutoritzat(Rebuig):
    """Aquest usuari, en aquesta sessió, no ho pot fer."""

    estat = Estat.NO_AUTORITZAT


class NoDisponible(Rebuig):
    """El servei no ha atès la petició. En una escriptura, llança-la només si n'estàs segur."""

    estat = Estat.NO_DISPONIBLE


class Desconegut(Rebuig):
    """L'escriptura ha sortit i no en tenim resposta: pot ser que s'hagi fet i pot ser que no."""

    estat = Estat.DESCONEGUT

    def __init__(self, codi: str, abans: str = "") -> None:
        missatge = _("No se sap si l'acció s'ha fet o no. Repetir-la la podria duplicar.")
        super().__init__(abans + missatge, codi)
