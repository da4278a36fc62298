"""Qui demana les coses. Res d'aquest fitxer no ve del model: ho posa l'aplicació."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from .llengua import _

CODI = re.compile(r"[a-z][a-z0-9_]{0,39}")


@dataclass(frozen=True)
class Usuari:
    """Una persona, el client al qual pertany i el que té permís de fer ara mateix."""

    id: str
    client: int | str
    permisos: Collection[str]

    def __post_init__(self) -> None:
        if isinstance(self.permisos, str):  # `in` hi trobaria qualsevol tros del text
            raise TypeError(_("Els permisos han de ser un conjunt de textos, no un sol text."))


@dataclass(frozen=True)
class Sessio:
    """Una conversa: qui hi parla (`None` si no s'ha identificat), amb quines eines i per què."""

    id: str
    usuari: str | None
    eines: frozenset[str]
    motiu: str = "xat"

    def __post_init__(self) -> None:
        if not CODI.fullmatch(self.motiu):
            raise ValueError(
                _("El motiu va al registre: ha de ser un codi com «suport», no un text.")
            )


@dataclass(frozen=True)
class Context:
    """El que rep una eina a més dels arguments. Només les escriptures tenen `clau`."""

    usuari: Usuari
    clau: str | None = None
