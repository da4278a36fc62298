"""Tot el que l'agent recorda. Són dades JSON: un procés les desa i un altre les pot continuar."""

import json
import secrets
import time
from typing import Any

from anthropic.types import Message
from pydantic import BaseModel, Field

from docubot.editions import _
from docubot.guarda import Estat, Pendent
from docubot.historial import PENSAMENT, Bloc, blocs_de, es_de_servidor, es_pregunta
from docubot.pas import Accio, Pas
from docubot.preus import Consum

FORMAT = 2
MIDA_ADJUNT = 5000  # caràcters que compta, com a mínim, una imatge o un PDF


class Conversa(BaseModel):
    usuari: str
    id: str
    format: int = FORMAT
    versio: int = 0  # quantes vegades s'ha desat
    moment: float = Field(default=0, exclude=True)  # l'últim senyal de vida de qui hi treballa

    # El que llegeix el model.
    messages: list[Any] = Field(default_factory=list)
    prefix: str = ""  # l'empremta del model, el prompt i les eines de la darrera petició
    contenidor: str | None = None  # on s'executa el codi de les eines de servidor
    contenidor_caduca: float = 0

    # La darrera pregunta.
    passos: list[Pas] = Field(default_factory=list)
    obert: bool = False  # el darrer pas encara no té els resultats a `messages`
    consum: Consum = Field(default_factory=Consum)
    desenllac: dict[str, str] | None = None  # la resposta, o l'avís que diu per què no n'hi ha

    # El que ha vist l'usuari, fins a la darrera pregunta inclosa.
    entrades: list[Any] = Field(default_factory=list)

    @property
    def accions(self) -> list[Accio]:
        return [accio for pas in self.passos for accio in pas.accions]

    @property
    def pendent(self) -> Pendent | None:
        if self.obert:
            for accio in self.passos[-1].accions:
                if accio.resultat.pendent:
                    return accio.resultat.pendent
        return None

    @property
    def ha_respost(self) -> bool:
        if self.obert or not self.messages:
            return False
        return bool(self.messages[-1]["role"] == "assistant")

    @property
    def a_mitges(self) -> bool:
        return bool(self.messages) and not (self.ha_respost or self.pendent)

    def contenidor_vigent(self, eines: Any) -> str | None:
        """L'API refusa un contenidor caducat, o un que no pot fer servir cap eina."""
        if time.time() < self.contenidor_caduca and any(map(es_de_servidor, eines or ())):
            return self.contenidor
        return None

    def anotar_resposta(self, resposta: Message) -> None:
        """El que val de qualsevol resposta, encara que el torn no es quedi a la conversa."""
        self.consum.sumar(resposta)
        if resposta.container:
            self.contenidor = resposta.container.id
            self.contenidor_caduca = resposta.container.expires_at.timestamp()

    def anotar_torn(self, messages: list[Any], accions: list[Accio]) -> None:
        """Es queda `messages`, que acaba amb un torn nou, i obre un pas si el torn duu crides."""
        for missatge in reversed(messages):
            if missatge["role"] != "assistant":
                break
            missatge["content"] = blocs_de(missatge)
        self.messages = messages
        self.obert = bool(accions)
        if accions:
            self.passos.append(Pas(accions=accions, torn=secrets.token_hex(8)))

    def tancar_pas(self) -> None:
        """Un sol missatge, amb un resultat per a cada crida."""
        if self.obert:
            resultats = [accio.resultat.tool_result() for accio in self.passos[-1].accions]
            self.messages.append({"role": "user", "content": resultats})
            self.obert = False

    def acabar(self, text: str) -> None:
        if self.ha_respost:
            self.desenllac = {"tipus": "resposta", "text": text}
        else:
            self.desenllac = {"tipus": "avis", "text": text + self.escriptures()}

    def comencar(self, pregunta: str | list[Bloc], max_historia: int) -> None:
        """Deixa enrere la pregunta anterior, hagi acabat com hagi acabat."""
        self.tancar_pas()
        if self.messages and es_pregunta(self.messages[-1]):
            self.messages.pop()  # el model no la va atendre: que no ho faci ara per sorpresa
        elif self.a_mitges:
            _treure_adjunts(self.messages[-1])
        self._retallar(max_historia)
        self.messages.append({"role": "user", "content": pregunta})
        self.passos = []
        self.consum = Consum()
        self.desenllac = None

    def lligar(self, prefix: str) -> None:
        """El pensament va lligat a tot el que tenia al davant: si això canvia, l'API el refusa."""
        if prefix != self.prefix:
            for missatge in self.messages:
                if missatge["role"] == "assistant":
                    blocs = missatge["content"]
                    missatge["content"] = [b for b in blocs if b["type"] not in PENSAMENT]
        self.prefix = prefix

    def escriptures(self) -> str:
        """Si el model no ho pot explicar, ho diem nosaltres: l'usuari ha de saber què s'ha fet."""
        frases = {
            Estat.COMPLETAT: _("Ja s'ha executat {eina}."),
            Estat.DESCONEGUT: _("Potser s'ha executat {eina}."),
        }
        return "".join(
            " " + frases[accio.resultat.estat].format(eina=accio.crida.name)
            for accio in self.accions
            if not accio.lectura and accio.resultat.estat in frases
        )

    def _retallar(self, maxim: int) -> None:
        """Oblida preguntes senceres, i moltes de cop: cada tall fa perdre la memòria cau."""
        mides = [_mida(missatge) for missatge in self.messages]
        queda = sum(mides)
        if queda <= maxim:
            return
        for mida in mides:
            if queda <= maxim // 2 and es_pregunta(self.messages[0]):
                break
            del self.messages[0]
            queda -= mida
        self.prefix = ""


def _treure_adjunts(resultats: dict[str, Any]) -> None:
    """El model no ha respost a aquests resultats: potser l'API n'ha refusat un fitxer."""
    for resultat in resultats["content"]:
        if isinstance(resultat.get("content"), list):
            resultat["content"] = resultat["content"][:1]


_en_json = json.JSONEncoder(ensure_ascii=False).encode


def _mida(missatge: dict[str, Any]) -> int:
    """Caràcters. El base64 d'un adjunt en té molts més dels que costa: en compta un de cada 100."""
    mida = len(_en_json(missatge))
    for bloc in blocs_de(missatge):
        parts = bloc["content"] if isinstance(bloc.get("content"), list) else [bloc]
        for part in parts:
            if part["type"] in ("image", "document") and part["source"]["type"] == "base64":
                llargada = len(part["source"]["data"])
                mida += max(MIDA_ADJUNT, llargada // 100) - llargada
    return mida
