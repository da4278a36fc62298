"""Tot el que l'agent recorda. Són dades JSON: un procés les desa i un altre les pot continuar."""

import json
from typing import Any

from pydantic import BaseModel

from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.guarda import Estat, Magatzem, Pendent
from docubot.pas import Accio, Pas

PENSAMENT = ("thinking", "redacted_thinking")


class Conflicte(ErrorDocuBot):
    """La petició arriba tard: una altra ja ha fet avançar la conversa."""


class Conversa(BaseModel):
    usuari: str
    id: str
    versio: int = 0  # quantes vegades s'ha desat
    messages: list[Any] = []
    passos: list[Pas] = []  # els de la darrera pregunta
    obert: bool = False  # el darrer pas encara no té els resultats a `messages`
    prefix: str = ""  # l'empremta del model, el prompt i les eines de la darrera petició

    @classmethod
    def carregar(cls, magatzem: Magatzem, usuari: str, id: str) -> "Conversa":
        """L'usuari és part de la clau: amb l'`id` d'un altre, només troba una conversa nova."""
        fila = magatzem.fila("SELECT estat FROM converses WHERE usuari = ? AND id = ?", usuari, id)
        return cls(**json.loads(fila["estat"])) if fila else cls(usuari=usuari, id=id)

    def desar(self, magatzem: Magatzem) -> None:
        """Només si ningú no l'ha desada des que l'hem llegida: qui arriba segon s'atura."""
        self.versio += 1
        estat = self.model_dump_json(warnings=False)
        with magatzem.transaccio() as db:
            desada = db.execute(
                "INSERT INTO converses (usuari, id, versio, estat, moment) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (usuari, id) DO UPDATE SET versio = versio + 1, "
                "estat = excluded.estat, moment = excluded.moment "
                "WHERE versio + 1 = excluded.versio",
                (self.usuari, self.id, self.versio, estat, magatzem.rellotge()),
            ).rowcount
        if not desada:
            raise Conflicte(
                _("Una altra petició ha continuat la conversa.{self}").format(
                    self=self.escriptures()
                )
            )

    @property
    def accions(self) -> list[Accio]:
        return [accio for pas in self.passos for accio in pas.accions]

    @property
    def pendent(self) -> Pendent | None:
        accions = self.passos[-1].accions if self.obert else []
        return next((a.resultat.pendent for a in accions if a.resultat.pendent), None)

    @property
    def ha_respost(self) -> bool:
        return bool(self.messages) and not self.obert and self.messages[-1]["role"] == "assistant"

    def anotar_torn(self, messages: list[Any], accions: list[Accio]) -> None:
        """Es queda `messages`, que acaba amb un torn nou, i obre un pas si el torn duu crides."""
        for missatge in messages[len(self.messages) :]:
            blocs = missatge["content"]
            missatge["content"] = [b.to_dict(exclude_none=True, warnings=False) for b in blocs]
        self.messages, self.obert = messages, bool(accions)
        if accions:
            self.passos.append(Pas(accions=accions))

    def tancar_pas(self) -> None:
        """Un sol missatge, amb un resultat per a cada crida."""
        if self.obert:
            resultats = [accio.resultat.tool_result() for accio in self.passos[-1].accions]
            self.messages.append({"role": "user", "content": resultats})
            self.obert = False

    def comencar(self, pregunta: str, max_historia: int) -> None:
        """Deixa enrere la pregunta anterior, hagi acabat com hagi acabat."""
        self.tancar_pas()
        if self.messages and _es_pregunta(self.messages[-1]):
            self.messages.pop()  # el model no la va atendre: que no ho faci ara per sorpresa
        self._retallar(max_historia)
        self.messages.append({"role": "user", "content": pregunta})
        self.passos = []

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
            Estat.COMPLETAT: _("Ja s'ha executat"),
            Estat.DESCONEGUT: _("Potser s'ha executat"),
        }
        return "".join(
            f" {frases[accio.resultat.estat]} {accio.crida.name}."
            for accio in self.accions
            if not accio.lectura and accio.resultat.estat in frases
        )

    def _retallar(self, maxim: int) -> None:
        """Oblida preguntes senceres, i moltes de cop: cada tall fa perdre la memòria cau."""
        mida, tall = 0, len(self.messages)
        for posicio, missatge in reversed(list(enumerate(self.messages))):
            mida += len(json.dumps(missatge, ensure_ascii=False))
            if _es_pregunta(missatge) and mida <= maxim // 2:
                tall = posicio
        if mida > maxim:
            self.messages, self.prefix = self.messages[tall:], ""


def _es_pregunta(missatge: dict[str, Any]) -> bool:
    return isinstance(missatge["content"], str)
