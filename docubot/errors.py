"""Els dos tipus d'error que tenen un text escrit perquè algú el llegeixi."""


class ErrorEina(Exception):
    """Una fallada prevista d'una eina. El text és per al model: no hi posis res d'intern."""


class ErrorDocuBot(Exception):
    """Un problema que ha de resoldre una persona. El text diu què passa i què cal fer."""

    def _render_traceback_(self) -> list[str]:
        """Jupyter mostra això en lloc de la traça, que aquí només faria nosa."""
        return [str(self)]
