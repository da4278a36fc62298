"""Quant costa una petició. Els preus canvien: mira de quin dia són."""

import math
import re
from dataclasses import dataclass
from typing import Any

from anthropic.types import Message

DATA_PREUS = "2027-01-02"
_TARIFES = {  # dòlars per milió de tokens: entrada, sortida i entrada llegida de la memòria cau
    "claude-haiku-5-5": (0.10, 0.50, 0.01),
    "claude-haiku-4-5": (1, 5, 0.10),
    "claude-sonnet-5": (2, 10, 0.20),
    "claude-sonnet-5-5": (2, 10, 0.10),
    "claude-sonnet-5-6": (2, 10, 0.10),
    "claude-opus-5": (5, 25, 0.50),
    "claude-opus-5-5": (4, 20, 0.20),
    "claude-opus-5-6": (4, 20, 0.20),
}
PREUS = {model: tarifa[:2] for model, tarifa in _TARIFES.items()}
PREUS_CAU = {model: tarifa[2] for model, tarifa in _TARIFES.items()}
RECARREC_5M, RECARREC_1H = 1.25, 2  # escriure a la memòria cau és més car que l'entrada normal
MAX_ENTRADA = 100_000  # per sobre, hi ha models que canvien de tarifa


def cost(
    model: str, entrada: int, sortida: int, llegits: int = 0, escrits: int = 0, escrits_1h: int = 0
) -> float:
    """Dòlars, o NaN si no en sabem el preu. L'`entrada` no inclou els tokens de la memòria cau."""
    if model not in PREUS:
        model = re.sub(r"-\d{8}$", "", model or "")  # potser duu la data
    if model not in PREUS or entrada + llegits + escrits + escrits_1h > MAX_ENTRADA:
        return math.nan
    preu_entrada, preu_sortida = PREUS[model]
    nous = (entrada + escrits * RECARREC_5M + escrits_1h * RECARREC_1H) * preu_entrada
    vells = llegits * PREUS_CAU.get(model, math.nan) if llegits else 0
    return (nous + vells + sortida * preu_sortida) / 1e6


def cost_de(resposta: Message) -> float:
    """Els dòlars que ha costat una resposta."""
    tokens = resposta.usage
    if tokens.server_tool_use and tokens.server_tool_use.web_search_requests:
        return math.nan  # cada cerca es paga a part
    una_hora = tokens.cache_creation.ephemeral_1h_input_tokens if tokens.cache_creation else 0
    escrits = (tokens.cache_creation_input_tokens or 0) - una_hora
    llegits = tokens.cache_read_input_tokens or 0
    entrada, sortida = tokens.input_tokens, tokens.output_tokens
    return cost(resposta.model, entrada, sortida, llegits, escrits, una_hora)


def entrada_de(resposta: Message) -> int:
    """Tot el que ha llegit el model: `input_tokens` no compta el que passa per la memòria cau."""
    tokens = resposta.usage
    cau = (tokens.cache_read_input_tokens or 0) + (tokens.cache_creation_input_tokens or 0)
    return tokens.input_tokens + cau


@dataclass
class Consum:
    """La suma d'unes quantes respostes. El `cost` és None si d'alguna no en sabem el preu."""

    entrada: int = 0
    sortida: int = 0
    cost: float | None = 0.0

    def sumar(self, resposta: Message) -> None:
        dolars = math.nan
        tokens = resposta.usage
        if tokens and tokens.input_tokens is not None:  # no tots els servidors ho diuen
            self.entrada += entrada_de(resposta)
            self.sortida += tokens.output_tokens
            dolars = cost_de(resposta)
        if self.cost is None or math.isnan(dolars):
            self.cost = None
        else:
            self.cost = round(self.cost + dolars, 9)

    def resum(self) -> dict[str, Any]:
        return {"tokens": {"entrada": self.entrada, "sortida": self.sortida}, "cost": self.cost}
