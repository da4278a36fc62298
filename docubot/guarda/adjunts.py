"""Imatges i documents, per posar-los en una pregunta o al costat del resultat d'una eina."""

import re
from base64 import b64encode
from typing import Any

from .llengua import _

MAX_BYTES = 3_750_000  # en base64 són 5 MB, el màxim que l'API admet per a una imatge
# L'API refusa un fitxer que no és del tipus que diu: per això el traiem dels primers bytes.
SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8",
    "image/webp": rb"RIFF.{4}WEBP",
    "application/pdf": rb"%PDF",
}


def adjunt(contingut: bytes | str, titol: str | None = None) -> dict[str, Any]:
    """El bloc de l'API per als bytes d'una imatge o d'un PDF, o per a un document de text."""
    if not 0 < len(contingut) <= MAX_BYTES:
        missatge = _("Un adjunt no pot ser buit ni passar de {maxim} bytes.")
        raise ValueError(missatge.format(maxim=MAX_BYTES))
    if isinstance(contingut, str):
        text = contingut.encode(errors="replace").decode()
        font = {"type": "text", "media_type": "text/plain", "data": text}
    else:
        dades = b64encode(contingut).decode()
        font = {"type": "base64", "media_type": _tipus(contingut), "data": dades}
    if font["media_type"].startswith("image/"):
        return {"type": "image", "source": font}
    document = {"type": "document", "source": font}
    return {**document, "title": titol} if titol else document


def _tipus(contingut: bytes) -> str:
    for tipus, signatura in SIGNATURES.items():
        if re.match(signatura, contingut, re.DOTALL):
            return tipus
    raise ValueError(_("Un adjunt ha de ser un PNG, un JPEG, un GIF, un WebP, un PDF o un text."))


def com_a_bloc(contingut: bytes | str | dict[str, Any]) -> dict[str, Any]:
    """Un bloc que ja està fet passa tal qual, si en té la forma."""
    match contingut:
        case bytes() | bytearray() | str():
            return adjunt(contingut)
        case {"type": "image" | "document", "source": {"type": "base64", "data": str()}}:
            return contingut
        case {
            "type": "image" | "document",
            "source": {"type": "text" | "content" | "url" | "file"},
        }:
            return contingut
    raise ValueError(_("Per adjuntar un fitxer, passa'n els bytes o el text."))
