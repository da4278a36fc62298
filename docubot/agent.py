"""L'agent: un bucle que deixa demanar eines al model, a través de la guarda, fins que respon."""

from collections.abc import Callable

from anthropic import Anthropic
from anthropic.types import Message, MessageParam

from docubot.client import crear_client
from docubot.errors import ErrorDocuBot
from docubot.flux import crides_de, demanar_torn, te_crides, text_de, text_final
from docubot.guarda import Estat, Guarda, Pendent, Sessio
from docubot.nubelia import USUARI_PER_DEFECTE
from docubot.nubelia.eines import EINES_NUBELIA, crear_guarda
from docubot.nubelia.eines.documentacio import CERCAR_DOCUMENTACIO
from docubot.pas import Accio, Pas

EINES_AGENT = (CERCAR_DOCUMENTACIO, *EINES_NUBELIA)
MAX_PASSOS = 8  # torns amb eines per a cada pregunta


class Agent:
    """Una conversa. Mentre hi ha una acció `pendent`, espera que algú la confirmi o la rebutgi."""

    def __init__(
        self,
        client: Anthropic | None = None,
        guarda: Guarda | None = None,
        sessio: Sessio | None = None,
        *,
        max_passos: int = MAX_PASSOS,
        observar: Callable[[Accio], object] = lambda accio: None,
    ) -> None:
        self.client = client or crear_client()
        self.guarda = guarda or crear_guarda(EINES_AGENT)
        self.sessio = sessio or self.guarda.obrir_sessio(USUARI_PER_DEFECTE)
        self.max_passos, self.observar = max_passos, observar
        self.messages: list[MessageParam] = []
        self.passos: list[Pas] = []  # els de la darrera pregunta
        self._pas: Pas | None = None  # el que encara no té els resultats a `messages`
        self._pregunta: list[MessageParam] = []  # entra a `messages` quan el model l'atén

    @property
    def pendent(self) -> Pendent | None:
        return self._pas.pendent if self._pas else None

    @property
    def ha_respost(self) -> bool:
        """Fals si la darrera pregunta espera una confirmació o ha quedat a mitges."""
        a_mitges = self._pas or self._pregunta or not self.messages
        return not a_mitges and self.messages[-1]["role"] == "assistant"

    def preguntar(self, pregunta: str) -> str:
        """La resposta o, si l'agent s'atura a esperar una confirmació, el resum de l'acció."""
        if not pregunta.strip():
            raise ErrorDocuBot("La pregunta és buida.")
        if self.pendent:  # canviar de tema no és dir que sí
            self._resoldre(self.pendent, aprovada=False)
        self._tancar_pas()
        self.passos, self._pregunta = [], [{"role": "user", "content": pregunta}]
        return self._bucle()

    def confirmar(self, pendent: Pendent) -> str:
        """L'usuari aprova l'acció que li has ensenyat, i el bucle continua."""
        self._resoldre(pendent, aprovada=True)
        return self._bucle()

    def rebutjar(self, pendent: Pendent) -> str:
        """L'usuari no la vol. El model ho sabrà, i el bucle continua."""
        self._resoldre(pendent, aprovada=False)
        return self._bucle()

    def continuar(self) -> str:
        """Reprèn una pregunta que ha quedat a mitges, sense repetir cap crida."""
        if self.ha_respost or not (self.messages or self._pregunta):
            raise ErrorDocuBot("No hi ha cap pregunta a mitges.")
        return self._bucle()

    def _bucle(self) -> str:
        eines = self.guarda.definicions(self.sessio)  # sempre les mateixes, també al final
        while True:
            if self._pas:
                self._pas.atendre()
                if self._pas.pendent:
                    return f"Cal que ho confirmis: {self._pas.pendent.resum}"
                self._tancar_pas()

            prou = len(self.passos) >= self.max_passos
            opcions = {"tool_choice": {"type": "none"}} if prou else {}
            conversa = [*self.messages, *self._pregunta]  # una còpia, per si el torn acaba malament
            try:
                resposta = demanar_torn(self.client, conversa, eines, **opcions)
            except ErrorDocuBot as error:
                raise ErrorDocuBot(f"{error}{self._escriptures()}") from error

            if not prou and (crides := crides_de(resposta)):
                self._pas = Pas(self.guarda, self.sessio, crides, self.observar)
                self.passos.append(self._pas)
            elif not _es_final(resposta):
                return text_final(resposta) + self._escriptures()
            self.messages[:], self._pregunta = conversa, []
            if not self._pas:
                return text_final(resposta)

    def _resoldre(self, pendent: Pendent, *, aprovada: bool) -> None:
        # Demanem quina acció és: així un doble clic no aprova la següent, que ningú no ha vist.
        if not (self._pas and pendent and pendent == self.pendent):
            raise ErrorDocuBot("Aquesta acció no espera cap confirmació.")
        self._pas.resoldre(pendent, aprovada=aprovada)

    def _tancar_pas(self) -> None:
        if self._pas:
            self.messages.append(self._pas.missatge())
            self._pas = None

    def _escriptures(self) -> str:
        """Si el model no ho pot explicar, ho diem nosaltres: l'usuari ha de saber què s'ha fet."""
        frases = {Estat.COMPLETAT: "Ja s'ha executat", Estat.DESCONEGUT: "Potser s'ha executat"}
        return "".join(
            f" {frases[accio.resultat.estat]} {accio.crida.name}."
            for pas in self.passos
            for accio in pas.accions
            if not accio.lectura and accio.resultat.estat in frases
        )


def _es_final(resposta: Message) -> bool:
    """Un torn tallat, buit o amb crides que no respondrem no pot quedar a la conversa."""
    acabat = resposta.stop_reason in ("end_turn", "stop_sequence")
    return acabat and not te_crides(resposta) and bool(text_de(resposta).strip())
