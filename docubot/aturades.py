"""Per què es pot aturar l'agent a mitja feina. L'error diu sempre quines escriptures ha fet."""

from docubot.editions import _
from docubot.errors import ErrorDocuBot


class Aturada(ErrorDocuBot):
    escriptures = ""  # ho omple el bucle

    def __str__(self) -> str:
        return super().__str__() + self.escriptures


class Conflicte(Aturada):
    """La petició arriba tard: una altra ja ha fet avançar la conversa."""


class ErrorDeServei(Aturada):
    """Ha fallat la clau, el crèdit, el servidor o el magatzem. El text és per a qui ho manté."""

    @property
    def public(self) -> str:
        """El que en pot llegir un client."""
        return _("Ara no et puc atendre. Torna-ho a provar més tard.") + self.escriptures
