"""Engega i mata processos de `web.py` per als experiments de la lliçó 15. No te l'has d'endur."""

import atexit
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import psutil

from docubot.client import MODEL_DEL_CURS, crear_client
from docubot.errors import ErrorDocuBot
from docubot.guarda import Magatzem

from .api import ARA_DEL_CURS, Api
from .sessions import Enllacos

ESPERA = 100  # segons


class Laboratori:
    """L'API de reserves, una carpeta temporal i un secret, que comparteixen tots els servidors."""

    def __init__(self, *, al_terminal: bool = False) -> None:
        self.api = Api()
        self.secret = secrets.token_hex(32)
        self.al_terminal = al_terminal  # on escriuen els servidors; si no, en un fitxer
        self.carpeta = TemporaryDirectory(ignore_cleanup_errors=True)
        self.servidors: list[Servidor] = []
        atexit.register(self.tancar)

    def engegar(
        self, quants: int, *, magatzem: str, workers: int = 1, simulador: bool = True
    ) -> list["Servidor"]:
        """Atura els que hi hagués i n'engega `quants`, cadascun al seu port.

        Amb `simulador`, tot surt sempre igual. Sense, fa servir el teu model i l'hora de debò.
        """
        for servidor in self.servidors:
            servidor.matar()
        carpeta = self.carpeta.name
        if magatzem != ":memory:" and "://" not in magatzem:
            magatzem = str(Path(carpeta, magatzem))
        comprovar(magatzem)
        self.api.ara = (lambda: ARA_DEL_CURS) if simulador else datetime.now
        self.api.reiniciar()
        entorn = os.environ | {
            "SALES_API": self.api.url,
            "SALES_SECRET": self.secret,
            "SALES_AUDITORIA": carpeta,
            "SALES_MAGATZEM": magatzem,
        }
        if simulador:
            entorn |= {"DOCUBOT_BACKEND": "simulador", "DOCUBOT_VARIANT": ""}
            entorn |= {"DOCUBOT_MODEL": MODEL_DEL_CURS}  # el teu potser és un model local
        self.servidors = [Servidor(entorn, workers, self.al_terminal) for _ in range(quants)]
        for servidor in self.servidors:
            servidor.esperar()
        return self.servidors

    def enllac(self, usuari: str) -> str:
        """L'enllaç d'entrada que una aplicació de debò enviaria per correu."""
        testimoni = Enllacos(self.secret).fer(usuari)
        return f"{self.servidors[0].url}/entrar/{testimoni}"

    def navegador(self, usuari: str | None = None) -> httpx2.Client:
        """Un client HTTP que guarda les galetes. Si dius qui és, ja ha iniciat la sessió."""
        navegador = httpx2.Client(timeout=ESPERA, trust_env=False)
        if usuari:
            navegador.get(self.enllac(usuari))
        return navegador

    def tancar(self) -> None:
        for servidor in self.servidors:
            servidor.matar()
        self.api.aturar()
        self.carpeta.cleanup()


def comprovar(magatzem: str) -> None:
    """Si el magatzem o el model no van, val més una frase aquí que una traça a cada procés."""
    crear_client()
    try:
        Magatzem(magatzem).tancar()
    except ValueError as error:
        raise ErrorDocuBot(str(error)) from error


class Servidor:
    """Un uvicorn que només escolta aquesta màquina."""

    def __init__(self, entorn: dict[str, str], workers: int, al_terminal: bool) -> None:
        with socket.create_server(("127.0.0.1", 0)) as lliure:
            port = lliure.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        self.entorn = entorn
        self.al_terminal = al_terminal
        self.registre = Path(entorn["SALES_AUDITORIA"], f"uvicorn-{port}.log")
        self.ordre = [sys.executable, "-m", "uvicorn", "sales.web:crear_app", "--factory"]
        self.ordre += ["--host=127.0.0.1", f"--port={port}", f"--workers={workers}"]
        self.ordre += [f"--app-dir={Path(__file__).parents[1]}"]
        self.ordre += [f"--timeout-worker-healthcheck={ESPERA}", "--log-level=warning"]
        self._engegar()

    def _engegar(self) -> None:
        with self.registre.open("w") as fitxer:
            sortida = None if self.al_terminal else fitxer
            self.proces = subprocess.Popen(
                self.ordre,
                env=self.entorn,
                stdin=subprocess.DEVNULL,
                stdout=sortida,
                stderr=sortida,
            )
        self.pare = psutil.Process(self.proces.pid)

    def esperar(self) -> None:
        limit = time.monotonic() + ESPERA
        with httpx2.Client(timeout=1, trust_env=False) as http:
            while self.proces.poll() is None and time.monotonic() < limit:
                with suppress(httpx2.TransportError):
                    http.get(self.url)
                    return
                time.sleep(0.05)
        raise ErrorDocuBot(f"El servidor no arrenca:\n{self.registre.read_text(errors='replace')}")

    def matar(self) -> None:
        """Com `kill -9`: el procés no té temps de desar res ni d'acomiadar-se."""
        with suppress(psutil.NoSuchProcess):  # ja era mort
            for proces in [self.pare, *self.pare.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    proces.kill()
        self.proces.wait()

    def reiniciar(self) -> None:
        self.matar()
        self._engegar()
        self.esperar()
