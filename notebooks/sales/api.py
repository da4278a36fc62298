"""El servei de reserves d'El Taller. Fa el paper d'una API que ja existeix i que no és teva."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any
from urllib.parse import parse_qsl, urlsplit

SALES = ("Montseny", "Pedraforca", "Canigó")
PER_PAGINA = 3
ARA_DEL_CURS = datetime(2027, 3, 1, 8)  # amb el rellotge aturat, les lliçons no caduquen
TAULA = """
CREATE TABLE IF NOT EXISTS reserves (numero INTEGER PRIMARY KEY, sala, dia, hora, usuari, clau)
"""
RESERVES_DE_DEMA = """
INSERT INTO reserves (sala, dia, hora, usuari, clau) VALUES
    ('Montseny', :dema, '09:00', 'carme', 'a'),
    ('Canigó', :dema, '09:00', 'dani', 'b'),
    ('Canigó', :dema, '12:00', 'dani', 'c'),
    ('Pedraforca', :dema, '16:00', 'carme', 'd')
"""
Resposta = tuple[int, dict[str, Any]]


def llistar(db: sqlite3.Connection, dia: str, despres_de: str = "0") -> Resposta:
    consulta = "SELECT * FROM reserves WHERE dia = ? AND numero > ? ORDER BY numero LIMIT ?"
    files = [dict(fila) for fila in db.execute(consulta, (dia, int(despres_de), PER_PAGINA + 1))]
    seguent = files[PER_PAGINA - 1]["numero"] if len(files) > PER_PAGINA else None
    return 200, {"reserves": files[:PER_PAGINA], "seguent": seguent}


def reservar(db: sqlite3.Connection, nova: dict[str, Any], ara: datetime) -> Resposta:
    if nova["sala"] not in SALES:
        return 404, {"error": f"Aquesta sala no existeix. Sales disponibles: {', '.join(SALES)}."}
    with db:
        db.execute("BEGIN IMMEDIATE")  # a partir d'aquí, les peticions passen d'una en una
        if feta := db.execute("SELECT * FROM reserves WHERE clau = :clau", nova).fetchone():
            return 200, dict(feta)
        if datetime.fromisoformat(f"{nova['dia']}T{nova['hora']}") < ara:
            return 422, {"error": "Aquesta hora ja ha passat."}
        ocupada = "SELECT 1 FROM reserves WHERE sala = :sala AND dia = :dia AND hora = :hora"
        if db.execute(ocupada, nova).fetchone():
            return 409, {"error": "Algú s'ha avançat: la sala ja està ocupada a aquesta hora."}
        desar = "INSERT INTO reserves VALUES (NULL, :sala, :dia, :hora, :usuari, :clau) RETURNING *"
        return 201, dict(db.execute(desar, nova).fetchone())


class Api(ThreadingHTTPServer):
    """Un servidor HTTP de debò, en un port lliure d'aquesta màquina, que es deixa espatllar."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Peticio)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.carpeta = TemporaryDirectory()
        self.ara: Callable[[], datetime] = lambda: ARA_DEL_CURS
        self.reiniciar()
        Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def reiniciar(self) -> None:
        self.avaria: int | None = None  # el codi HTTP amb què respon a tot
        self.en_desar: Callable[[], object] = lambda: None  # entre desar una reserva i respondre
        dema = self.ara().date() + timedelta(days=1)
        with self.connexio() as db, db:
            db.execute(TAULA)
            db.execute("DELETE FROM reserves")
            db.execute(RESERVES_DE_DEMA, {"dema": dema.isoformat()})

    def noves(self) -> list[tuple[str, str, str, str]]:
        """Les reserves que no hi eren al començament, llegides de la base de dades."""
        consulta = "SELECT usuari, sala, dia, hora FROM reserves WHERE numero > 4"
        with self.connexio() as db:
            return [tuple(fila) for fila in db.execute(consulta)]

    def aturar(self) -> None:
        self.shutdown()
        self.server_close()
        self.carpeta.cleanup()

    @contextmanager
    def connexio(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(Path(self.carpeta.name, "reserves.db"), timeout=30)) as db:
            db.row_factory = sqlite3.Row
            yield db


class Peticio(BaseHTTPRequestHandler):
    server: Api

    def operar(self, db: sqlite3.Connection) -> Resposta:
        adreca = urlsplit(self.path)
        match self.command, adreca.path:
            case "GET", "/rellotge":
                return 200, {"ara": self.server.ara().isoformat()}
            case "GET", "/reserves":
                return llistar(db, **dict(parse_qsl(adreca.query)))
            case "POST", "/reserves":
                nova = json.loads(self.cos)
                nova["clau"] = self.headers["Idempotency-Key"]
                return reservar(db, nova, self.server.ara())
        return 404, {"error": "Aquesta adreça no existeix."}

    def atendre(self) -> None:
        self.cos = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.server.avaria:
            codi, cos = self.server.avaria, {"error": "pool exhausted at db-2.intern:5432"}
        else:
            try:
                with self.server.connexio() as db:
                    codi, cos = self.operar(db)
            except (ValueError, TypeError, KeyError, sqlite3.ProgrammingError):
                codi, cos = 422, {"error": "Falta algun camp, o no té la forma que cal."}
        if codi == 201:
            self.server.en_desar()
        with suppress(ConnectionError):  # qui preguntava potser ja no hi és
            self.send_response(codi)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(cos).encode())

    do_GET = do_POST = atendre

    def log_message(self, *_: Any) -> None:
        """Sense això, cada petició escriuria una línia al quadern."""
