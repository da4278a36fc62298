"""Què has triat: les variables d'entorn o, si no hi són, el fitxer `.env` més proper."""

import os
import re
from pathlib import Path

from dotenv import dotenv_values, find_dotenv

from docubot.editions import _
from docubot.errors import ErrorDocuBot

MODEL_DEL_CURS = "claude-haiku-5-5"


def llegir_env(fitxer: Path | None = None) -> dict[str, str | None]:
    try:
        return dotenv_values(fitxer or find_dotenv(usecwd=True), encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ErrorDocuBot(
            _("No puc llegir el fitxer .env: desa'l amb codificació UTF-8.")
        ) from None


def opcio(nom: str) -> str:
    return (os.environ.get(nom) or llegir_env().get(nom) or "").strip()


def temps_limit(per_defecte: int) -> int:
    valor = opcio("DOCUBOT_TEMPS_LIMIT")
    if valor and not re.fullmatch(r"[1-9][0-9]{0,4}", valor):
        avis = _("No entenc DOCUBOT_TEMPS_LIMIT={valor!r}: han de ser segons, com 600.")
        raise ErrorDocuBot(avis.format(valor=valor))
    return int(valor or per_defecte)


def backend_de(text: str) -> str:
    """`simulador`, `claude` o l'URL d'un servidor, sense el `/v1` que ja hi afegeix l'SDK."""
    if text.lower() in ("simulador", "simulator"):
        return "simulador"
    if text.lower() == "claude":
        return "claude"
    if re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?(/\S*)?", text):
        return text.rstrip("/").removesuffix("/v1")
    raise ErrorDocuBot(
        _(
            "No entenc DOCUBOT_BACKEND={text!r}. Ha de ser simulador, claude o un URL com "
            "http://localhost:11434."
        ).format(text=text)
    )


MODEL = opcio("DOCUBOT_MODEL") or MODEL_DEL_CURS
