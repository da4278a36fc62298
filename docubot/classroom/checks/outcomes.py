"""For the exercises whose functions answer with an explicit state."""

from docubot.classroom.checks.verdict import require, shown


def state_of(result: object, name: str) -> object:
    """The `estat` of what the student's function `name` returned."""
    require(
        isinstance(result, dict) and isinstance(result.get("estat"), str),
        f"`{name}` ha retornat {shown(result)}. Ha de retornar un diccionari amb la clau `estat`.",
    )
    return result["estat"] if isinstance(result, dict) else None
