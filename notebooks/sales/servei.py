"""Tot el que l'assistent sap de l'API de reserves."""

from datetime import datetime, time
from typing import Any

import httpx2

from docubot.guarda import Context, NoDisponible, NoTrobat, NoValid

from .formes import SALES, Dia, Franja, Reserva

MAX_PAGINES = 20


class Servei:
    def __init__(self, url: str) -> None:
        self.http = httpx2.Client(base_url=url, timeout=3, trust_env=False)

    def demanar(self, metode: str, cami: str, **opcions: Any) -> Any:
        try:
            resposta = self.http.request(metode, cami, **opcions)
        except httpx2.ConnectError as error:  # la petició no ha arribat a sortir
            raise NoDisponible("No es pot connectar amb el servei de reserves.") from error
        match resposta.status_code:
            case 200 | 201:
                return resposta.json()
            case 404:
                raise NoTrobat(resposta.json()["error"])
            case 409 | 422:
                raise NoValid(resposta.json()["error"])
            case 401 | 403 | 429 | 503:
                raise NoDisponible("El servei de reserves ara no ens atén.")
            case codi:  # no sabem fins on ha arribat: és com no tenir resposta
                raise ConnectionError(f"HTTP {codi}")

    def llistar(self, quan: Dia | Reserva, context: Context) -> dict[str, Any]:
        reserves = []
        filtre = {"dia": quan.dia.isoformat()}
        for _ in range(MAX_PAGINES):
            pagina = self.demanar("GET", "/reserves", params=filtre)
            reserves += pagina["reserves"]
            if pagina["seguent"] is None:
                return {"reserves": reserves}
            filtre["despres_de"] = pagina["seguent"]
        raise NoDisponible("Aquest dia té massa reserves per llegir-les totes.")

    def lliures(self, quan: Franja, context: Context) -> dict[str, Any]:
        self.exigir_futur(quan)
        reserves = self.llistar(quan, context)["reserves"]
        ocupades = {feta["sala"] for feta in reserves if feta["hora"] == quan.hora}
        return {"sales": [sala for sala in SALES if sala not in ocupades]}

    def reservar(self, nova: Reserva, context: Context) -> Any:
        cos = nova.model_dump(mode="json")
        cos["usuari"] = context.usuari.id
        clau = {"Idempotency-Key": context.clau}
        return self.demanar("POST", "/reserves", json=cos, headers=clau)

    def exigir_lliure(self, nova: Reserva, context: Context) -> None:
        for feta in self.llistar(nova, context)["reserves"]:
            if feta["clau"] == context.clau:
                return  # un intent nostre que sí que va arribar
            if feta["sala"] == nova.sala and feta["hora"] == nova.hora:
                raise NoValid(f"La sala {nova.sala} ja està ocupada a les {nova.hora}.")
        self.exigir_futur(nova)

    def exigir_futur(self, quan: Franja | Reserva) -> None:
        """Mana el rellotge d'El Taller: el del teu servidor pot ser d'un altre fus horari."""
        rellotge = self.demanar("GET", "/rellotge")
        inici = datetime.combine(quan.dia, time.fromisoformat(quan.hora))
        if inici < datetime.fromisoformat(rellotge["ara"]):
            raise NoValid(f"El {quan.dia} a les {quan.hora} ja ha passat.")
