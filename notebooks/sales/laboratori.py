"""Engega i mata processos de `web.py` per als experiments de la lliçó 15. No te l'has d'endur."""

import atexit
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import psutil
from itsdangerous import URLSafeTimedSerializer

from docubot.client import MODEL_DEL_CURS

from .api import Api

ESPERA = 100  # segons


class Laboratori:
    """L'API de reserves, una carpeta temporal i un secret, que comparteixen tots els servidors."""

    def __init__(self) -> None:
        self.api, self.secret = Api(), secrets.token_hex(32)
        self.carpeta = TemporaryDirectory(ignore_cleanup_errors=True)
        self.servidors: list[Servidor] = []
        atexit.register(self.tancar)

    def engegar(
        self, quants: int, *, magatzem: str, workers: int = 1, simulador: bool = True
    ) -> list["Servidor"]:
        """Atura els que hi hagués i n'engega `quants`, cadascun al seu port."""
        for servidor in self.servidors:
            servidor.matar()
        carpeta = self.carpeta.name
        entorn = os.environ | {
            "SALES_API": self.api.url,
            "SALES_SECRET": self.secret,
            "SALES_AUDITORIA": carpeta,
            "SALES_MAGATZEM": magatzem if magatzem == ":memory:" else str(Path(carpeta, magatzem)),
        }
        if simulador:
            entorn |= {"DOCUBOT_BACKEND": "simulador", "DOCUBOT_VARIANT": ""}
            entorn |= {"DOCUBOT_MODEL": MODEL_DEL_CURS}  # el teu potser és un model local
        self.servidors = [Servidor(entorn, workers) for _ in range(quants)]
        for servidor in self.servidors:
            servidor.esperar()
        return self.servidors

    def enllac(self, usuari: str) -> str:
        """L'enllaç d'entrada que una aplicació de debò enviaria per correu."""
        testimoni = URLSafeTimedSerializer(self.secret, salt="entrar").dumps(usuari)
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


class Servidor:
    """Un uvicorn que només escolta aquesta màquina."""

    def __init__(self, entorn: dict[str, str], workers: int) -> None:
        with socket.create_server(("127.0.0.1", 0)) as lliure:
            port = lliure.getsockname()[1]
        self.url, self.entorn = f"http://127.0.0.1:{port}", entorn
        self.registre = Path(entorn["SALES_AUDITORIA"], f"uvicorn-{port}.log")
        self.ordre = [sys.executable, "-m", "uvicorn", "sales.web:crear_app", "--factory"]
        self.ordre += ["--host=127.0.0.1", f"--port={port}", f"--workers={workers}"]
        self.ordre += [f"--app-dir={Path(__file__).parents[1]}"]
        self.ordre += [f"--timeout-worker-healthcheck={ESPERA}"]
        self._engegar()

    def _engegar(self) -> None:
        with self.registre.open("w") as sortida:
            self.proces = subprocess.Popen(
                self.ordre, env=self.entorn, stdout=sortida, stderr=sortida
            )

    def esperar(self) -> None:
        limit = time.monotonic() + ESPERA
        with httpx2.Client(timeout=1, trust_env=False) as http:
            while self.proces.poll() is None and time.monotonic() < limit:
                with suppress(httpx2.TransportError):
                    http.get(self.url)
                    return
                time.sleep(0.05)
        raise RuntimeError(f"El servidor no arrenca:\n{self.registre.read_text(errors='replace')}")

    def matar(self) -> None:
        """Com `kill -9`: el procés no té temps de desar res ni d'acomiadar-se."""
        if self.proces.poll() is None:
            pare = psutil.Process(self.proces.pid)
            for proces in [pare, *pare.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    proces.kill()
            self.proces.wait()

    def reiniciar(self) -> None:
        self.matar()
        self._engegar()
        self.esperar()
