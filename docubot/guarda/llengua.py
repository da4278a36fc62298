"""Dins del curs, la guarda en parla la llengua. Copiada a part, parla català."""

__all__ = ["_"]

try:
    from ..editions import _
except ImportError:

    def _(message: str) -> str:
        return message
