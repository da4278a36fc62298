"""El magatzem en PostgreSQL, per a un servei que corre en més d'una màquina."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from weakref import finalize
from zlib import crc32

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import dict_row

from .llengua import _
from .motor import ESPERA, FORMAT, SIGNATURA, TAULES, ErrorMagatzem, exigir_format

Connexio = psycopg.Connection[dict[str, Any]]

REINICI = 5  # segons que esperem un servidor que acaba de caure
HORA_FRESCA = 5  # segons que ens refiem de l'hora que ens ha dit el servidor
HORA = "extract(epoch FROM clock_timestamp())::float8 AS hora"
# Un servidor que desapareix sense dir res no ens ha de deixar penjats. L'URL ho pot canviar.
XARXA: dict[str, Any] = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "tcp_user_timeout": ESPERA * 1000,
}
SESSIO = f"""
    SET search_path = guarda;
    SET default_transaction_isolation = 'read committed';
    SET statement_timeout = '{ESPERA}s';
    -- Una màquina que mor amb una transacció oberta no es queda el pany.
    SET idle_in_transaction_session_timeout = '{ESPERA // 2}s';
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off';
"""


class MotorPostgres:
    error: type[Exception] = psycopg.Error

    def __init__(self, url: str) -> None:
        self._opcions: dict[str, Any] = XARXA | _llegir_url(url) | {"client_encoding": "utf8"}
        servidor = self._opcions.get("host", os.environ.get("PGHOST", ""))
        self.nom = f"postgresql://{servidor}/{self._opcions.get('dbname', '')}"
        self._db: Connexio | None = None
        self._en_transaccio = False
        self._esperar_fins: float | None = 0  # None mentre el servidor respon
        self._hora_del_servidor = (0.0, 0.0)  # la que ens va dir, i quan

    def preparar(self) -> None:
        with self.transaccio("", al_disc=True) as db:
            consulta = "SELECT tablename FROM pg_tables WHERE schemaname = 'guarda'"
            taules = {fila["tablename"] for fila in db.execute(consulta)}
            if not taules:
                self._crear(db)
            elif "format_guarda" not in taules:
                raise ErrorMagatzem(_("l'esquema «guarda» és d'un altre programa."))
            [fila] = db.execute("SELECT versio FROM format_guarda")
            exigir_format(fila["versio"])

    def executar(self, consulta: str, parametres: Sequence[object]) -> list[Any]:
        if parametres:
            consulta = consulta.replace("%", "%%").replace("?", "%s")
        if not self._en_transaccio and not self._es_pot_repetir(consulta):
            self._comencar(f"SELECT {HORA}")  # troba una connexió morta abans d'escriure-hi
        try:
            cursor = self._connexio().execute(consulta, parametres or None)
        except psycopg.Error:
            if not (self._s_ha_tallat() and self._es_pot_repetir(consulta)):
                raise
            cursor = self._connexio().execute(consulta, parametres or None)
        return cursor.fetchall() if cursor.description else []

    @contextmanager
    def transaccio(self, usuari: str, al_disc: bool) -> Iterator[Connexio]:
        """Un pany per a cada usuari, perquè ningú no faci cua darrere dels altres."""
        if self._en_transaccio:
            yield self._connexio()
            return
        pany = crc32(usuari.encode(errors="replace")) // 2
        try:
            db = self._comencar(
                f"BEGIN; SELECT {HORA} FROM pg_advisory_xact_lock({SIGNATURA}, {pany})"
            )
            self._en_transaccio = True
            yield db
            db.commit()
        except BaseException:
            with suppress(psycopg.Error):
                if self._db:
                    self._db.rollback()
            raise
        finally:
            self._en_transaccio = False

    def hora(self) -> float:
        """La del servidor: cada màquina té el seu rellotge, i no van mai iguals."""
        hora, quan = self._hora_del_servidor
        return hora + time.monotonic() - quan

    def tancar(self) -> None:
        if self._db:
            self._db.close()

    def _es_pot_repetir(self, consulta: str) -> bool:
        """Una lectura solta. De pas, de tant en tant, es torna a demanar l'hora."""
        __, quan = self._hora_del_servidor
        es_lectura = consulta.lstrip().upper().startswith("SELECT")
        return es_lectura and time.monotonic() - quan < HORA_FRESCA

    def _s_ha_tallat(self) -> bool:
        return bool(self._db and self._db.broken and not self._en_transaccio)

    def _comencar(self, ordres: str) -> Connexio:
        """Envia unes `ordres` que no canvien res i que acaben demanant l'hora."""
        db = self._connexio()
        try:
            cursor = db.execute(ordres, prepare=False)
        except psycopg.Error:
            if not self._s_ha_tallat():
                raise
            db = self._connexio()
            cursor = db.execute(ordres, prepare=False)
        while cursor.nextset():
            pass
        [fila] = cursor
        self._hora_del_servidor = fila["hora"], time.monotonic()
        return db

    def _connexio(self) -> Connexio:
        # Una transacció tallada ha de fallar: no pot continuar, sense pany, en una altra connexió.
        if self._db is None or (self._db.closed and not self._en_transaccio):
            self._db = self._connectar()
        return self._db

    def _connectar(self) -> Connexio:
        """Espera un servidor que es reinicia. Si fa estona que és caigut, falla de seguida."""
        if self._esperar_fins is None:
            self._esperar_fins = time.monotonic() + REINICI
        while True:
            try:
                db = psycopg.connect(**self._opcions, autocommit=True, row_factory=dict_row)
                db.execute(SESSIO)
            except psycopg.OperationalError:
                if time.monotonic() >= self._esperar_fins:
                    raise
                time.sleep(0.1)
            else:
                self._esperar_fins = None
                finalize(self, db.close).atexit = False
                return db

    def _crear(self, db: Connexio) -> None:
        # Si l'administrador ja ha fet l'esquema, no ens cal el permís de crear-ne.
        if not db.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'guarda'").fetchone():
            db.execute("CREATE SCHEMA guarda")
        db.execute(TAULES)
        db.execute(f"CREATE TABLE format_guarda AS SELECT {FORMAT} AS versio")


def _llegir_url(url: str) -> dict[str, Any]:
    """En un URL mal escrit la contrasenya pot ser a qualsevol tros: l'error no en cita cap."""
    servidor = r"(\[[^\]]*\]|[^:/?,@]*)(:\d+)?"
    forma = rf"postgres(ql)?://([^@/?]*@)?{servidor}(,{servidor})*([/?][^@]*)?"
    if re.fullmatch(forma, url):
        with suppress(psycopg.Error, UnicodeError):
            return dict(conninfo_to_dict(url))
    raise ValueError(
        _(
            "L'URL del magatzem ha de ser postgresql://usuari:contrasenya@servidor:port/base. "
            "Si la contrasenya duu símbols, codifica'ls amb urllib.parse.quote(text, safe='')."
        )
    )
