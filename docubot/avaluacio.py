"""Tria el model l'eina que toca, amb els arguments que toquen? I quant costa?

Només es mira el primer torn de cada pregunta, i no s'executa cap eina.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jsonschema_rs
import pandas as pd
from anthropic import Anthropic, omit
from anthropic.types import Message, MessageParam, ToolUseBlock
from pydantic import BaseModel, Field, ValidationError
from tqdm.auto import tqdm

from docubot.client import crear_client, es_simulador, qui_respon
from docubot.editions import _
from docubot.editions.files import read_data
from docubot.errors import ErrorDocuBot
from docubot.flux import AVISOS, a_json, crides_de, demanar_torn
from docubot.preus import DATA_PREUS as DATA_PREUS
from docubot.preus import PREUS as PREUS
from docubot.preus import cost as cost
from docubot.preus import cost_de, entrada_de

PREGUNTES = Path(__file__).with_name("preguntes.jsonl")  # escrites i etiquetades per un model
FORMAT = _(
    "Cada línia és un objecte amb «pregunta» (un text), «eina» (un nom o null) i, si cal, "
    "«arguments» (un objecte) i «reserva» (true o false)."
)

# Els veredictes són claus: no canvien amb la llengua.
CORRECTE = "correcte"
PERDUDA = "crida perduda"
INNECESSARIA = "crida innecessària"
EQUIVOCADA = "eina equivocada"
ARGUMENTS = "arguments erronis"
SENSE_RESPOSTA = "sense resposta"


class Cas(BaseModel, extra="forbid", frozen=True):
    """Una pregunta i la crida que n'esperem. Amb `eina=None`, no n'esperem cap."""

    pregunta: str = Field(pattern=r"\S")
    eina: str | None
    arguments: dict[str, Any] = {}  # només els que tenen una sola resposta bona
    reserva: bool = False  # no es mira mentre es retoquen les descripcions


def llegir_casos(fitxer: str | Path = PREGUNTES) -> list[Cas]:
    """Els casos d'un fitxer UTF-8 amb un objecte JSON a cada línia."""
    try:
        linies = read_data(Path(fitxer)).split("\n")
    except (OSError, UnicodeDecodeError) as error:
        avis = _("No puc llegir {fitxer}: ha d'existir i ser en UTF-8.")
        raise ErrorDocuBot(avis.format(fitxer=fitxer)) from error
    casos = []
    for numero, linia in enumerate(linies, 1):
        if not linia.strip():
            continue
        try:
            casos.append(Cas.model_validate_json(linia))
        except ValidationError as error:
            if lloc := error.errors()[0]["loc"]:
                avis = _("{fitxer}, línia {numero}: revisa el camp «{camp}».")
                avis = avis.format(fitxer=fitxer, numero=numero, camp=lloc[0])
            else:
                avis = _("{fitxer}, línia {numero}: revisa el JSON.")
                avis = avis.format(fitxer=fitxer, numero=numero)
            raise ErrorDocuBot(f"{avis} {FORMAT}") from error
    return casos


def jutjar(cas: Cas, crides: Sequence[ToolUseBlock], esquemes: Mapping[str, Any]) -> str:
    """El veredicte d'una pregunta. `esquemes` té l'`input_schema` de cada eina."""
    if not crides:
        return CORRECTE if cas.eina is None else PERDUDA
    if cas.eina is None:
        return INNECESSARIA
    if cas.eina not in [crida.name for crida in crides]:
        return EQUIVOCADA
    if len(crides) > 1:
        return INNECESSARIA
    if not _arguments_bons(cas, crides[0].input, esquemes[cas.eina]):
        return ARGUMENTS
    return CORRECTE


def avaluar(
    casos: Iterable[Cas], eines: Iterable[Any], *, client: Anthropic | None = None, **opcions: Any
) -> pd.DataFrame:
    """Una petició i una fila per cas. Les `eines` són les definicions que rep el model.

    Les `opcions` van a cada petició. Passa-hi el `system` del teu assistent: si no, no n'hi va cap.
    """
    casos, eines = list(casos), list(eines)
    client = client or crear_client()
    opcions.setdefault("system", omit)
    esquemes = {eina["name"]: eina.get("input_schema", {}) for eina in eines}
    _revisar(casos, esquemes)
    if not es_simulador(client):
        _anunciar(len(casos), client, opcions.get("model"))
    files = [_fila(cas) for cas in casos]
    titol = _("Avaluació de {n} preguntes").format(n=len(casos))
    with tqdm(total=len(casos), desc=titol, bar_format="{desc} {bar}", disable=None) as barra:
        for n, (cas, fila) in enumerate(zip(casos, files, strict=True), 1):
            pregunta: MessageParam = {"role": "user", "content": cas.pregunta}
            try:
                resposta = demanar_torn(client, [pregunta], eines, **opcions)
            except ErrorDocuBot as error:
                if n == 1:
                    raise
                print(_("M'aturo a la pregunta {n}. {error}").format(n=n, error=error))
                break  # el que ja has pagat no es perd
            fila |= _mesures(cas, resposta, esquemes)
            progres = _("Pregunta {n} de {total}").format(n=n, total=len(casos))
            barra.set_description_str(progres, refresh=False)
            barra.update()
    return pd.DataFrame(files)


def resumir(taula: pd.DataFrame) -> dict[str, float]:
    """Les xifres d'una avaluació. NaN vol dir que no se sap."""
    veredictes = taula["veredicte"]
    eina_bona = veredictes.isin([CORRECTE, ARGUMENTS])
    amb_arguments = veredictes[eina_bona & taula["esperada"].ne("")]
    return {
        "encert d'eina (%)": 100 * eina_bona.mean(),
        "encert d'arguments (%)": 100 * amb_arguments.eq(CORRECTE).mean(),
        "crides perdudes": veredictes.eq(PERDUDA).sum(),
        "crides innecessàries": veredictes.eq(INNECESSARIA).sum(),
        "eines equivocades": veredictes.eq(EQUIVOCADA).sum(),
        "sense resposta": veredictes.eq(SENSE_RESPOSTA).sum(),
        "tokens d'entrada": taula["tokens_entrada"].sum(),
        "tokens de sortida": taula["tokens_sortida"].sum(),
        "cost (dòlars)": taula["cost"].sum(skipna=False),
    }


def _anunciar(peticions: int, client: Anthropic, model: str | None) -> None:
    qui = _("el model {model}").format(model=model) if model else qui_respon(client)
    print(_("Es faran {n} peticions. Respon {qui}.").format(n=peticions, qui=qui), flush=True)


def _revisar(casos: list[Cas], esquemes: Mapping[str, Any]) -> None:
    """Una etiqueta mal escrita comptaria com un error del model: millor saber-ho ara."""
    if not casos:
        raise ErrorDocuBot(_("No hi ha cap cas per avaluar."))
    for cas in casos:
        if cas.eina is not None and cas.eina not in esquemes:
            raise ErrorDocuBot(
                _("«{pregunta}» espera {eina!r}, que no és entre les eines.").format(
                    pregunta=cas.pregunta, eina=cas.eina
                )
            )
        esquema = esquemes.get(cas.eina or "", {}) | {"required": []}
        for camp, valor in cas.arguments.items():
            if camp not in esquema.get("properties", {}) or not _compleix({camp: valor}, esquema):
                raise ErrorDocuBot(
                    _("«{pregunta}» espera {camp}={valor!r}, i l'eina no ho admet.").format(
                        pregunta=cas.pregunta, camp=camp, valor=valor
                    )
                )


def _arguments_bons(cas: Cas, arguments: dict[str, Any], esquema: dict[str, Any]) -> bool:
    def igual(camp: str, esperat: Any) -> bool:
        valor = arguments.get(camp, esquema["properties"][camp].get("default"))
        if isinstance(valor, str) and isinstance(esperat, str):
            return valor.strip().casefold() == esperat.strip().casefold()
        return bool(valor == esperat)

    return _compleix(arguments, esquema) and all(igual(c, e) for c, e in cas.arguments.items())


def _compleix(arguments: dict[str, Any], esquema: dict[str, Any]) -> bool:
    return jsonschema_rs.Draft202012Validator(esquema).is_valid(arguments)


def _fila(cas: Cas) -> dict[str, Any]:
    buida = {"veredicte": SENSE_RESPOSTA, "tokens_entrada": 0, "tokens_sortida": 0, "cost": 0.0}
    esperada = _en_text(cas.eina, cas.arguments) if cas.eina else ""
    return {"pregunta": cas.pregunta, "esperada": esperada, "obtinguda": "", **buida}


def _mesures(cas: Cas, resposta: Message, esquemes: Mapping[str, Any]) -> dict[str, Any]:
    crides = crides_de(resposta)
    tallada = not crides and resposta.stop_reason in AVISOS  # callar així no és encertar
    return {
        "obtinguda": ", ".join(_en_text(crida.name, crida.input) for crida in crides),
        "veredicte": SENSE_RESPOSTA if tallada else jutjar(cas, crides, esquemes),
        "tokens_entrada": entrada_de(resposta),
        "tokens_sortida": resposta.usage.output_tokens,
        "cost": cost_de(resposta),
    }


def _en_text(eina: str, arguments: Mapping[str, Any]) -> str:
    parelles = [f"{camp}={a_json(valor)}" for camp, valor in arguments.items()]
    return f"{eina}({', '.join(parelles)})"
