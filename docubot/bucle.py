"""El bucle, per a qualsevol domini. Desa la conversa a cada pas i abans de cada escriptura."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from anthropic import Anthropic
from anthropic.types import Message

from docubot.conversa import Conflicte, Conversa
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.esdeveniments import Esdeveniment, Relat, amb_text
from docubot.flux import crides_de, demanar_resposta, demanar_torn, te_crides, text_de, text_final
from docubot.guarda import Estat, Guarda, Magatzem, Pendent, Resultat, Sessio, esperar
from docubot.guarda.escriptures import empremta
from docubot.pas import Accio, no_feta

MAX_PASSOS = 8  # torns amb eines per a cada pregunta
MAX_CRIDES = 20  # en un sol torn
MAX_HISTORIA = 200_000  # caràcters
LLIGADES = ("model", "system", "tools")  # les opcions de què depèn el pensament


@dataclass(eq=False, repr=False)
class Bucle:
    """El que no canvia mentre dura una conversa. Es fa servir a través d'`Agent`."""

    client: Anthropic
    guarda: Guarda
    sessio: Sessio
    magatzem: Magatzem
    opcions: dict[str, Any]
    observar: Callable[[Accio], object]
    max_passos: int = MAX_PASSOS
    max_crides: int = MAX_CRIDES
    max_historia: int = MAX_HISTORIA

    @property
    def estat(self) -> Conversa:
        """Una còpia del que hi ha desat ara mateix."""
        return Conversa.carregar(self.magatzem, self.sessio.usuari or "", self.sessio.id)

    def en_preguntar(self, pregunta: str, *, directe: bool = True) -> Iterator[Esdeveniment]:
        """Com `preguntar`, però va donant esdeveniments. En `directe`, també el text."""
        if not pregunta.strip():
            raise ErrorDocuBot(_("La pregunta és buida."))
        if len(pregunta) > (maxim := self.max_historia):
            raise ErrorDocuBot(
                _("La pregunta és massa llarga: el màxim és {maxim} caràcters.").format(maxim=maxim)
            )
        conversa = self.estat
        if conversa.pendent:  # canviar de tema no és dir que sí
            yield from self._decidir(conversa, conversa.pendent.id, aprovada=False)
        conversa.comencar(pregunta.encode(errors="replace").decode(), self.max_historia)
        conversa.desar(self.magatzem)
        yield from self._avancar(conversa, directe)

    def en_decidir(
        self, pendent: Pendent | str, *, aprovada: bool, directe: bool = True
    ) -> Iterator[Esdeveniment]:
        conversa = self.estat
        yield from self._decidir(conversa, getattr(pendent, "id", pendent), aprovada=aprovada)
        yield from self._avancar(conversa, directe)

    def en_continuar(self, *, directe: bool = True) -> Iterator[Esdeveniment]:
        conversa = self.estat
        if conversa.ha_respost or not conversa.messages:
            raise Conflicte(_("No hi ha cap pregunta a mitges."))
        yield from self._avancar(conversa, directe)

    def _bucle(self, conversa: Conversa, directe: bool) -> Relat[str]:
        for __ in range(len(conversa.passos), self.max_passos):
            resposta = yield from self._demanar(conversa, demanar_torn, directe)
            if not crides_de(resposta):
                return text_final(resposta)
            yield from self._atendre(conversa)
            if conversa.pendent:
                return ""  # l'usuari té la paraula
        return text_final((yield from self._demanar(conversa, demanar_resposta, directe)))

    def _avancar(self, conversa: Conversa, directe: bool) -> Iterator[Esdeveniment]:
        """Acaba el pas que hi hagi obert, i torna al bucle."""
        if conversa.obert and not conversa.pendent:
            yield from self._atendre(conversa)
        text = "" if conversa.pendent else (yield from self._bucle(conversa, directe))
        if pendent := conversa.pendent:
            yield {"tipus": "pendent", "id": pendent.id, "resum": pendent.resum}
        elif conversa.ha_respost:
            yield {"tipus": "resposta", "text": text}
        else:
            yield {"tipus": "avis", "text": text + conversa.escriptures()}

    def _demanar(
        self, conversa: Conversa, demanar: Callable[..., Message], directe: bool
    ) -> Relat[Message]:
        eines = self.guarda.definicions(self.sessio)  # sempre les mateixes, també al final
        conversa.lligar(empremta(repr([eines, *map(self.opcions.get, LLIGADES)])))
        messages = list(conversa.messages)  # una còpia, per si el torn acaba malament
        peticio = partial(demanar, self.client, messages, eines, **self.opcions)
        try:
            resposta = (yield from amb_text(peticio)) if directe else peticio()
        except ErrorDocuBot as error:
            raise ErrorDocuBot(f"{error}{conversa.escriptures()}") from error
        crides = crides_de(resposta) if demanar is demanar_torn else []
        if crides or _es_final(resposta):
            conversa.anotar_torn(messages, [Accio.nova(crida, self.guarda) for crida in crides])
        if conversa.ha_respost:  # un torn amb crides es desa en atendre-les
            conversa.desar(self.magatzem)
        for crida in crides:
            yield {"tipus": "crida", "id": crida.id, "eina": crida.name, "arguments": crida.input}
        return resposta

    def _atendre(self, conversa: Conversa) -> Iterator[Esdeveniment]:
        pas = conversa.passos[-1]
        if len(pas.accions) > self.max_crides:
            pas.negar(
                _("un torn pot dur {max_crides} crides com a màxim").format(
                    max_crides=self.max_crides
                )
            )
            yield from map(self._informar, pas.accions)
        for accio in pas.atendre(self.guarda, self.sessio, partial(self._escriure, conversa)):
            if not accio.lectura:  # una lectura perduda es pot repetir
                conversa.desar(self.magatzem)
            esdeveniment = self._informar(accio)
            if conversa.pendent:
                return
            yield esdeveniment
        conversa.tancar_pas()
        conversa.desar(self.magatzem)

    def _escriure(self, conversa: Conversa, accio: Accio) -> Resultat:
        """Un no de l'usuari val fins que torni a escriure, per molt que el model hi insisteixi."""
        negades = [a for a in conversa.accions if a.rebutjada and a.crida.name == accio.crida.name]
        if accio.crida.input in [a.crida.input for a in negades]:
            return no_feta(accio.crida, Estat.NO_AUTORITZAT, _("l'usuari ja ho ha rebutjat"))
        accio.comencar()
        conversa.desar(self.magatzem)
        resultat = self.guarda.atendre(self.sessio, accio.crida)
        if resultat.pendent and resultat.pendent.resum in [a.rebutjada for a in negades]:
            return self.guarda.rebutjar(self.sessio, resultat.pendent)
        return resultat

    def _decidir(
        self, conversa: Conversa, id_pendent: object, *, aprovada: bool
    ) -> Iterator[Esdeveniment]:
        # Demanem quina acció és: així un doble clic no aprova la següent, que ningú no ha vist.
        if not (pendent := conversa.pendent) or pendent.id != id_pendent:
            raise Conflicte(_("Aquesta acció no espera cap confirmació."))
        accio = next(a for a in conversa.accions if a.resultat.pendent)
        accio.comencar()
        conversa.desar(self.magatzem)  # de dues decisions alhora, només en passa una
        decidir = self.guarda.confirmar if aprovada else self.guarda.rebutjar
        resultat = decidir(self.sessio, pendent)
        if resultat.codi != "confirmacio_invalida":  # si ja estava decidida, ho dirà `_atendre`
            accio.rebutjada = None if aprovada else pendent.resum
            accio.acabar(resultat)
            conversa.desar(self.magatzem)
            yield self._informar(accio)

    def _informar(self, accio: Accio) -> Esdeveniment:
        esperar(self.observar(accio))
        crida = {"id": accio.crida.id, "eina": accio.crida.name}
        return {"tipus": "resultat", **crida, **json.loads(accio.resultat.contingut)}


def _es_final(resposta: Message) -> bool:
    """Un torn tallat, buit o amb crides que no respondrem no pot quedar a la conversa."""
    acabat = resposta.stop_reason in ("end_turn", "stop_sequence")
    return acabat and not te_crides(resposta) and bool(text_de(resposta).strip())
