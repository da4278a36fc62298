"""El bucle, per a qualsevol domini. Desa la conversa a cada pas i abans de cada escriptura."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any

from anthropic import Anthropic
from anthropic.types import Message

from docubot.arxiu import Arxiu, fallada_del_magatzem
from docubot.aturades import Aturada, Conflicte, ErrorDeServei
from docubot.conversa import Conversa
from docubot.cronica import apuntar_pregunta
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.esdeveniments import Esdeveniment, Relat, amb_text
from docubot.flux import crides_de, demanar_resposta, demanar_torn, es_resposta, text_final
from docubot.guarda import ErrorMagatzem, Estat, Guarda, Pendent, Resultat, Sessio, esperar
from docubot.guarda.adjunts import com_a_bloc
from docubot.guarda.escriptures import empremta
from docubot.historial import Bloc, net
from docubot.pas import Accio, no_feta

MAX_PASSOS = 8  # torns amb eines per a cada pregunta
MAX_CRIDES = 20  # en un sol torn
MAX_HISTORIA = 200_000  # caràcters

Adjunts = Iterable[bytes | str | Bloc]


@dataclass(eq=False, repr=False)
class Bucle:
    """El que no canvia mentre dura una conversa. Es fa servir a través d'`Agent`."""

    client: Anthropic
    guarda: Guarda
    sessio: Sessio
    arxiu: Arxiu
    opcions: dict[str, Any]
    observar: Callable[[Accio], object]
    max_passos: int = MAX_PASSOS
    max_crides: int = MAX_CRIDES
    max_historia: int = MAX_HISTORIA

    @property
    def estat(self) -> Conversa:
        """Una còpia del que hi ha desat ara mateix."""
        return self.arxiu.carregar()

    def en_preguntar(
        self, pregunta: str, *, adjunts: Adjunts = (), directe: bool = True
    ) -> Iterator[Esdeveniment]:
        """Com `preguntar`, però va donant esdeveniments. En `directe`, també el text."""
        pregunta = net(pregunta)
        contingut = _contingut(pregunta, adjunts, self.max_historia)
        conversa = self.estat
        with self._treballant(conversa):
            if pendent := conversa.pendent:  # canviar de tema no és dir que sí
                yield from self._decidir(conversa, pendent, negativa="abandonada")
            apuntar_pregunta(conversa, pregunta, self.guarda.rellotge())
            conversa.comencar(contingut, self.max_historia)
            self.arxiu.desar(conversa)
            yield from self._avancar(conversa, directe)
        yield _darrer_esdeveniment(conversa)

    def en_decidir(
        self, pendent: Pendent | str, *, aprovada: bool, directe: bool = True
    ) -> Iterator[Esdeveniment]:
        if not isinstance(aprovada, bool):  # el text "false" d'un formulari comptaria com un sí
            missatge = _("`aprovada` ha de ser True o False, i és {valor!r}.")
            raise ErrorDocuBot(missatge.format(valor=aprovada))
        conversa = self.estat
        # Demanem quina acció és: així un doble clic no aprova la següent, que ningú no ha vist.
        actual = conversa.pendent
        if actual is None or actual.id != getattr(pendent, "id", pendent):
            raise Conflicte(_("Aquesta acció no espera cap confirmació."))
        with self._treballant(conversa):
            yield from self._decidir(conversa, actual, negativa=None if aprovada else "rebutjada")
            yield from self._avancar(conversa, directe)
        yield _darrer_esdeveniment(conversa)

    def en_continuar(self, *, directe: bool = True) -> Iterator[Esdeveniment]:
        conversa = self.estat
        if conversa.ha_respost or not conversa.messages:
            raise Conflicte(_("No hi ha cap pregunta a mitges."))
        with self._treballant(conversa):
            if conversa.desenllac:  # l'avís de l'intent anterior
                conversa.desenllac = None
                self.arxiu.desar(conversa)
            yield from self._avancar(conversa, directe)
        yield _darrer_esdeveniment(conversa)

    def _bucle(self, conversa: Conversa, directe: bool) -> Relat[str]:
        passos_que_queden = self.max_passos - len(conversa.passos)
        for __ in range(passos_que_queden):
            resposta = yield from self._demanar(conversa, demanar_torn, directe)
            if not crides_de(resposta):
                return text_final(resposta)
            yield from self._atendre(conversa)
            if conversa.pendent:
                return ""  # l'usuari té la paraula
        resposta = yield from self._demanar(conversa, demanar_resposta, directe)
        return text_final(resposta)

    def _avancar(self, conversa: Conversa, directe: bool) -> Iterator[Esdeveniment]:
        """Acaba el pas que hi hagi obert, torna al bucle i desa com ha acabat."""
        if conversa.obert and not conversa.pendent:
            yield from self._atendre(conversa)
        if conversa.pendent:
            return
        text = yield from self._bucle(conversa, directe)
        if not conversa.pendent:
            conversa.acabar(text)
            self.arxiu.desar(conversa)

    def _demanar(
        self, conversa: Conversa, demanar: Callable[..., Message], directe: bool
    ) -> Relat[Message]:
        eines = self.guarda.definicions(self.sessio)  # sempre les mateixes, també al final
        eines = self.opcions.get("tools", eines)
        prefix = [eines, self.opcions.get("model"), self.opcions.get("system")]
        conversa.lligar(empremta(repr(prefix)))

        messages = list(conversa.messages)  # una còpia, per si el torn acaba malament
        opcions = self.opcions | {"en_resposta": conversa.anotar_resposta}
        if contenidor := conversa.contenidor_vigent(eines):
            opcions["container"] = contenidor
        peticio = partial(demanar, self.client, messages, eines, **opcions)
        with _si_falla_el_servidor():
            resposta = yield from amb_text(peticio, directe)

        crides = crides_de(resposta) if demanar is demanar_torn else []
        accions = [Accio.nova(crida, self.guarda) for crida in crides]
        if accions or es_resposta(resposta):  # un torn tallat o buit no queda a la conversa
            conversa.anotar_torn(messages, accions)
        for accio in accions:
            yield _esdeveniment_de_crida(accio, conversa)
        return resposta

    def _atendre(self, conversa: Conversa) -> Iterator[Esdeveniment]:
        pas = conversa.passos[-1]
        if len(pas.accions) > self.max_crides:
            motiu = _("un torn pot dur {max_crides} crides com a màxim")
            pas.negar(motiu.format(max_crides=self.max_crides))
            yield from map(self._informar, pas.accions)
        escriure = partial(self._escriure, conversa)
        for accio in pas.atendre(self.guarda, self.sessio, escriure):
            if not accio.lectura:  # una lectura perduda es pot repetir
                self.arxiu.desar(conversa)
            esdeveniment = self._informar(accio)
            if conversa.pendent:
                return
            yield esdeveniment
        conversa.tancar_pas()
        self.arxiu.desar(conversa)

    def _escriure(self, conversa: Conversa, accio: Accio) -> Resultat:
        """Un no de l'usuari val fins que torni a escriure, per molt que el model hi insisteixi."""
        crida = accio.crida
        negades = [a for a in conversa.accions if a.negativa and a.crida.name == crida.name]
        if any(negada.crida.input == crida.input for negada in negades):
            return no_feta(crida, Estat.NO_AUTORITZAT, _("l'usuari ja ho ha rebutjat"))
        self._comencar(conversa, accio)
        resultat = self.guarda.atendre(self.sessio, crida, conversa.passos[-1].torn)
        pendent = resultat.pendent
        if pendent and any(negada.resum == pendent.resum for negada in negades):
            return self.guarda.rebutjar(self.sessio, pendent)
        return resultat

    def _decidir(
        self, conversa: Conversa, pendent: Pendent, *, negativa: str | None
    ) -> Iterator[Esdeveniment]:
        accio = next(accio for accio in conversa.accions if accio.resultat.pendent)
        per_decidir = accio.resultat
        self._comencar(conversa, accio)  # de dues decisions alhora, només en passa una
        decidir = self.guarda.rebutjar if negativa else self.guarda.confirmar
        resultat = decidir(self.sessio, pendent)
        if resultat.etapa == "confirmacio" and isinstance(resultat.excepcio, ErrorMagatzem):
            accio.acabar(per_decidir)  # la guarda no ha pogut anotar la decisió
            self.arxiu.desar(conversa)
            raise fallada_del_magatzem(resultat.excepcio) from resultat.excepcio
        if resultat.codi == "confirmacio_invalida":  # ja estava decidida: ho dirà `_atendre`
            return
        if negativa:
            ha_caducat = pendent.caduca <= self.guarda.rellotge()
            accio.negativa = "caducada" if ha_caducat else negativa
        accio.acabar(resultat)
        self.arxiu.desar(conversa)
        yield self._informar(accio)

    def _comencar(self, conversa: Conversa, accio: Accio) -> None:
        """Una escriptura no comença si abans no hem pogut desar que comença."""
        abans = accio.resultat
        accio.comencar()
        try:
            self.arxiu.desar(conversa)
        except Aturada:
            accio.resultat = abans
            raise

    def _informar(self, accio: Accio) -> Esdeveniment:
        esperar(self.observar(accio))
        contingut = json.loads(accio.resultat.contingut)
        return {"tipus": "resultat", "id": accio.crida.id, "eina": accio.crida.name, **contingut}

    @contextmanager
    def _treballant(self, conversa: Conversa) -> Iterator[None]:
        try:
            with self.arxiu.treballant(conversa):
                yield
        except Aturada as aturada:
            aturada.escriptures = conversa.escriptures()
            raise


def _contingut(pregunta: str, adjunts: Adjunts, maxim: int) -> str | list[Bloc]:
    """El missatge de l'usuari. Els adjunts van davant de la pregunta."""
    if not pregunta.strip():
        raise ErrorDocuBot(_("La pregunta és buida."))
    if len(pregunta) > maxim:
        missatge = _("La pregunta és massa llarga: el màxim és {maxim} caràcters.")
        raise ErrorDocuBot(missatge.format(maxim=maxim))
    if isinstance(adjunts, bytes | str | dict | PurePath):
        adjunts = [adjunts]
    try:
        blocs = [com_a_bloc(adjunt) for adjunt in adjunts]
    except ValueError as error:
        raise ErrorDocuBot(str(error)) from error
    return [*blocs, {"type": "text", "text": pregunta}] if blocs else pregunta


@contextmanager
def _si_falla_el_servidor() -> Iterator[None]:
    try:
        yield
    except ErrorDocuBot as error:
        raise ErrorDeServei(str(error)) from error
    except Exception as error:
        missatge = _("La petició al model ha fallat: {error!r}.")
        raise ErrorDeServei(missatge.format(error=error)) from error


def _esdeveniment_de_crida(accio: Accio, conversa: Conversa) -> Esdeveniment:
    crida = {"id": accio.crida.id, "eina": accio.crida.name, "arguments": accio.crida.input}
    return {"tipus": "crida", **crida, **conversa.consum.resum()}


def _darrer_esdeveniment(conversa: Conversa) -> Esdeveniment:
    final = conversa.desenllac or {}
    if pendent := conversa.pendent:
        final = {"tipus": "pendent", "id": pendent.id, "resum": pendent.resum}
    return {**final, **conversa.consum.resum()}
