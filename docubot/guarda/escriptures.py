"""El llibre de les escriptures: cadascuna s'hi apunta abans de fer-se, i després, com ha anat."""

import json
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Any

from .estats import Desconegut, Estat, NoValid
from .llengua import _
from .magatzem import Magatzem
from .resultat import Resultat

DUBTE = 3600  # segons durant els quals un final desconegut fa sospitar de les propostes noves
FA_POC = 60  # segons
AVIS_DUBTE = _("Atenció: no se sap si un intent anterior amb aquesta eina es va arribar a fer.")
AVIS_REPETIDA = _("Atenció: s'acaba de fer una acció idèntica.")


def empremta(*parts: object) -> str:
    """Un resum curt que identifica uns valors sense contenir-los."""
    text = "\0".join(map(str, parts))
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:24]


@dataclass(frozen=True)
class Escriptura:
    """Una escriptura proposada, amb el que el llibre en diu."""

    crida: str
    usuari: str
    eina: str
    accio: str  # la mateixa per a dues crides que demanen el mateix
    accio_literal: str  # la que desava el format 1, en què 20 i 20.00 eren diferents
    clau: str

    final: str | None = None  # ja s'ha fet, amb aquest resultat
    dubtosa: bool = False  # va començar, i no en sabem el final
    generats: dict[str, Any] = field(default_factory=dict)  # els valors de l'intent dubtós
    en_curs: bool = False  # algú fa aquesta mateixa acció ara mateix
    avis: str = ""  # és nova, però en podria duplicar una altra
    altres_en_curs: frozenset[str] = field(default=frozenset(), compare=False)

    def fa_el_mateix(self, fila: Any) -> bool:
        return fila["accio"] in (self.accio, self.accio_literal)

    def com_a_reintent_de(self, fila: Any) -> "Escriptura":
        return replace(self, clau=fila["clau"], generats=json.loads(fila["generats"]), dubtosa=True)


@dataclass
class Escriptures:
    """Una clau, una acció. I una acció dubtosa que es torna a proposar recupera la seva clau."""

    magatzem: Magatzem

    def consultar(self, nova: Escriptura, ara: float, *, heretar: bool) -> Escriptura:
        """Si la crida i la clau són noves, pot `heretar` la clau d'un intent dubtós igual."""
        seva = self._seva(nova)
        if seva and seva["final"]:
            return replace(nova, clau=seva["clau"], final=seva["final"])

        consulta = """SELECT crida, accio, clau, generats, en_curs_fins > ? AS en_curs
                      FROM escriptures
                      WHERE usuari = ? AND eina = ? AND final IS NULL AND moment > ?
                      ORDER BY moment"""
        hora = self.magatzem.motor.hora()
        obertes = self.magatzem.executar(consulta, hora, nova.usuari, nova.eina, ara - DUBTE)
        iguals = [fila for fila in obertes if nova.fa_el_mateix(fila)]
        if en_curs := frozenset(fila["crida"] for fila in obertes if fila["en_curs"]):
            nova = replace(nova, altres_en_curs=en_curs)

        if any(fila["en_curs"] for fila in iguals):
            return replace(nova, en_curs=True)
        if seva:
            return nova.com_a_reintent_de(seva)
        if heretar and iguals:
            return nova.com_a_reintent_de(iguals[0])
        if any(not fila["en_curs"] for fila in obertes):  # potser és la mateixa, dita diferent
            return replace(nova, avis=AVIS_DUBTE)
        consulta = "SELECT 1 FROM escriptures WHERE accio IN (?, ?) AND moment > ? LIMIT 1"
        if self.magatzem.fila(consulta, nova.accio, nova.accio_literal, ara - FA_POC):
            return replace(nova, avis=AVIS_REPETIDA)
        return nova

    def comencar(
        self, escriptura: Escriptura, generats: dict[str, Any], segons: float, linia: str | None
    ) -> None:
        """Si el procés mor a partir d'ara, en queda una fila sense `final`: un `desconegut`."""
        self.magatzem.executar(
            """INSERT INTO escriptures
               (crida, usuari, eina, accio, clau, generats, en_curs_fins, moment, linia)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
               ON CONFLICT (crida) DO UPDATE SET en_curs_fins = excluded.en_curs_fins,
               moment = excluded.moment, linia = excluded.linia""",
            escriptura.crida,
            escriptura.usuari,
            escriptura.eina,
            escriptura.accio,
            escriptura.clau,
            json.dumps(generats),
            self.magatzem.motor.hora() + segons,
            self.magatzem.rellotge(),
            linia,
        )

    def acabar(self, escriptura: Escriptura, resultat: Resultat) -> None:
        """D'una escriptura que sabem que no s'ha fet no en queda res: es pot tornar a provar."""
        quina = escriptura.usuari, escriptura.clau
        if resultat.estat in (Estat.COMPLETAT, Estat.DESCONEGUT):
            final = None if resultat.es_error else resultat.en_json()
            ordre = """UPDATE escriptures SET final = coalesce(final, ?), moment = ?,
                       en_curs_fins = 0, linia = NULL WHERE usuari = ? AND clau = ?"""
            self.magatzem.executar(ordre, final, self.magatzem.rellotge(), *quina)
        else:
            ordre = "DELETE FROM escriptures WHERE usuari = ? AND clau = ? AND final IS NULL"
            self.magatzem.executar(ordre, *quina)

    def sense_anotar(self) -> list[Any]:
        """Les que van començar i no han acabat a temps: el seu procés ha mort."""
        consulta = """SELECT crida, usuari, linia FROM escriptures
                      WHERE final IS NULL AND linia IS NOT NULL AND en_curs_fins <= ?
                      ORDER BY usuari"""
        return self.magatzem.executar(consulta, self.magatzem.motor.hora())

    def reclamar(self, fila: Any) -> bool:
        """De tots els processos que troben una línia sense anotar, només un rep un sí."""
        ordre = "UPDATE escriptures SET linia = NULL WHERE crida = ? AND linia = ? RETURNING 1"
        return bool(self.magatzem.executar(ordre, fila["crida"], fila["linia"]))

    def _seva(self, nova: Escriptura) -> Any:
        """La fila d'aquesta mateixa crida, o d'una altra amb la seva clau."""
        consulta = "SELECT * FROM escriptures WHERE crida = ? OR (usuari = ? AND clau = ?)"
        fila = self.magatzem.fila(consulta, nova.crida, nova.usuari, nova.clau)
        if fila is None or nova.fa_el_mateix(fila):
            return fila
        if fila["crida"] != nova.crida:
            missatge = _("No s'ha fet: aquesta clau ja és d'una altra acció.")
            raise NoValid(missatge, "clau_reutilitzada")
        if not fila["final"]:  # va sortir en nom d'un altre client: ara no es pot reintentar
            raise Desconegut("no_es_repeteix")
        return fila
