"""El llibre de les escriptures: cadascuna s'hi apunta abans de fer-se, i després, com ha anat."""

import time
from dataclasses import dataclass, replace
from hashlib import sha256

from .estats import Estat, NoValid
from .llengua import _
from .magatzem import Magatzem
from .resultat import Resultat

DUBTE = 3600  # segons durant els quals un final desconegut fa sospitar de les propostes noves
FA_POC = 60  # segons
AVIS_DUBTE = _("Atenció: no se sap si un intent anterior amb aquesta eina es va arribar a fer.")
AVIS_REPETIDA = _("Atenció: s'acaba de fer una acció idèntica.")


def empremta(*parts: object) -> str:
    """Un resum curt que identifica uns valors sense contenir-los."""
    return sha256("\0".join(map(str, parts)).encode("utf-8", "surrogatepass")).hexdigest()[:24]


@dataclass(frozen=True)
class Escriptura:
    """Una escriptura proposada, amb el que el llibre en diu."""

    crida: str
    usuari: str
    eina: str
    accio: str  # la mateixa per a dues crides que demanen el mateix
    clau: str

    final: str | None = None  # ja s'ha fet, amb aquest resultat
    dubtosa: bool = False  # va començar, i no en sabem el final
    en_curs: bool = False  # algú fa aquesta mateixa acció ara mateix
    avis: str = ""  # és nova, però en podria duplicar una altra


@dataclass
class Escriptures:
    """Una clau, una acció. I una acció dubtosa que es torna a proposar recupera la seva clau."""

    magatzem: Magatzem

    def consultar(self, nova: Escriptura, ara: float, *, heretar: bool) -> Escriptura:
        """Si la crida i la clau són noves, pot `heretar` la clau d'un intent dubtós igual."""
        consulta = "SELECT * FROM escriptures WHERE crida = ? OR (usuari = ? AND clau = ?)"
        seva = self.magatzem.fila(consulta, nova.crida, nova.usuari, nova.clau)
        if seva and seva["accio"] != nova.accio:
            raise NoValid(
                _("No s'ha fet: aquesta clau ja és d'una altra acció."), "clau_reutilitzada"
            )
        if seva and seva["final"]:
            return replace(nova, clau=seva["clau"], final=seva["final"])

        consulta = """SELECT *, en_curs_fins > ? AS en_curs FROM escriptures
                      WHERE usuari = ? AND eina = ? AND final IS NULL AND moment > ?"""
        obertes = self.magatzem.executar(consulta, time.time(), nova.usuari, nova.eina, ara - DUBTE)
        iguals = [fila for fila in obertes if fila["accio"] == nova.accio]
        if any(fila["en_curs"] for fila in iguals):
            return replace(nova, en_curs=True)
        if seva or (heretar and iguals):
            return replace(nova, clau=(seva or iguals[0])["clau"], dubtosa=True)
        if any(not fila["en_curs"] for fila in obertes):  # potser és la mateixa, dita diferent
            return replace(nova, avis=AVIS_DUBTE)
        consulta = "SELECT 1 FROM escriptures WHERE accio = ? AND moment > ? LIMIT 1"
        repetida = self.magatzem.fila(consulta, nova.accio, ara - FA_POC)
        return replace(nova, avis=AVIS_REPETIDA) if repetida else nova

    def comencar(self, e: Escriptura, segons: float) -> None:
        """Si el procés mor a partir d'ara, en queda una fila sense `final`: un `desconegut`."""
        fila = e.crida, e.usuari, e.eina, e.accio, e.clau
        ordre = "INSERT OR REPLACE INTO escriptures VALUES (?, ?, ?, ?, ?, NULL, ?, ?)"
        self.magatzem.executar(ordre, *fila, time.time() + segons, self.magatzem.rellotge())

    def acabar(self, e: Escriptura, resultat: Resultat) -> None:
        """D'una escriptura que sabem que no s'ha fet no en queda res: es pot tornar a provar."""
        if resultat.estat in (Estat.COMPLETAT, Estat.DESCONEGUT):
            final = None if resultat.es_error else resultat.en_json()
            ordre = """UPDATE escriptures SET final = coalesce(final, ?), moment = ?,
                       en_curs_fins = 0 WHERE usuari = ? AND clau = ?"""
            self.magatzem.executar(ordre, final, self.magatzem.rellotge(), e.usuari, e.clau)
        else:
            ordre = "DELETE FROM escriptures WHERE usuari = ? AND clau = ? AND final IS NULL"
            self.magatzem.executar(ordre, e.usuari, e.clau)
