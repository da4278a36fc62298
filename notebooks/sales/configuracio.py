"""El que han de compartir tots els processos arriba per variables d'entorn, mai dins del codi."""

import os

from docubot.errors import ErrorDocuBot

MIN_SECRET = 32  # caràcters


def variable(nom: str) -> str:
    valor = os.environ.get(nom, "").strip()
    if not valor:
        raise ErrorDocuBot(f"Falta la variable {nom}. «python -m sales» les prepara totes.")
    return valor


def llegir_secret() -> str:
    """Qui l'endevini podrà entrar com qualsevol soci."""
    secret = variable("SALES_SECRET")
    if len(secret) < MIN_SECRET:
        raise ErrorDocuBot("SALES_SECRET és massa curt. Fes-ne un amb secrets.token_hex(32).")
    return secret
