"""Qui ets: un enllaç d'un sol ús obre la sessió, i una galeta signada la recorda."""

import secrets

from itsdangerous import BadSignature, URLSafeTimedSerializer
from starlette.exceptions import HTTPException
from starlette.requests import Request

from docubot.guarda import Magatzem

from .assistent import identificar

DURADA_ENLLAC = 10 * 60  # segons
DURADA_SESSIO = 8 * 60 * 60
TAULA = "CREATE TABLE IF NOT EXISTS gastats (id TEXT PRIMARY KEY, moment DOUBLE PRECISION)"


class Enllacos:
    """Fa i llegeix el testimoni que duu un enllaç d'entrada."""

    def __init__(self, secret: str) -> None:
        self.signador = URLSafeTimedSerializer(secret, salt="entrar")

    def fer(self, usuari: str) -> str:
        return self.signador.dumps({"usuari": usuari, "id": secrets.token_hex(16)})

    def llegir(self, testimoni: str) -> dict[str, str] | None:
        try:
            return dict(self.signador.loads(testimoni, max_age=DURADA_ENLLAC))
        except BadSignature:
            return None


class Gastats:
    """Els enllaços usats i les sessions tancades, que encara tenen una signatura bona."""

    def __init__(self, magatzem: Magatzem) -> None:
        self.magatzem = magatzem
        with magatzem.transaccio():  # els processos s'engeguen alhora
            magatzem.executar(TAULA)

    def gastar(self, id: str) -> bool:
        """Cert per al primer que ho demana, sigui al procés que sigui."""
        ara = self.magatzem.rellotge()
        self.magatzem.executar("DELETE FROM gastats WHERE moment < ?", ara - 2 * DURADA_SESSIO)
        ordre = "INSERT INTO gastats VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING id"
        return bool(self.magatzem.executar(ordre, id, ara))

    def __contains__(self, id: str) -> bool:
        return bool(self.magatzem.executar("SELECT id FROM gastats WHERE id = ?", id))


def obrir_sessio(peticio: Request, testimoni: str) -> bool:
    proces = peticio.app.state
    enllac = proces.enllacos.llegir(testimoni)
    if enllac is None or not proces.gastats.gastar(enllac["id"]):
        return False
    peticio.session["usuari"] = enllac["usuari"]
    peticio.session["id"] = secrets.token_hex(16)
    return True


def tancar_sessio(peticio: Request) -> None:
    peticio.app.state.gastats.gastar(peticio.session["id"])  # també per a una còpia de la galeta
    peticio.session.clear()


def usuari_de(peticio: Request) -> str:
    galeta = peticio.session  # l'usuari surt d'aquí; mai del cos ni de l'adreça
    oberta = "id" in galeta and galeta["id"] not in peticio.app.state.gastats
    if not oberta or not identificar(galeta["usuari"]):
        raise HTTPException(401, "Has d'iniciar la sessió amb un enllaç d'entrada.")
    # Totes les pestanyes comparteixen la galeta: cadascuna ens diu de qui es pensa que és.
    if peticio.query_params.get("pestanya") not in (None, galeta["usuari"]):
        raise HTTPException(401, "Ha entrat algú altre en aquest navegador. Recarrega la pàgina.")
    return str(galeta["usuari"])
