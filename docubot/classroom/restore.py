"""A button that puts a notebook's original back. Running its cell alone changes nothing."""

from html import escape
from pathlib import Path

import ipywidgets

from docubot.classroom import material
from docubot.classroom.init import RECORD, put
from docubot.errors import ErrorDocuBot
from docubot.views.widgets.panel import Panel, row


def restaurar() -> None:
    """Et deixa triar un quadern i en recupera l'original. El teu es guarda a `anteriors`."""
    Restorer().show("", "Tria un quadern i prem «Recupera l'original».")


class Restorer(Panel):
    title = "Recupera un quadern"

    def __init__(self) -> None:
        super().__init__()
        names = [name.as_posix() for name in material.originals() if "img" not in name.parts]
        self.choice = ipywidgets.Dropdown(
            options=names, value=None, description="Quadern", layout={"width": "auto"}
        )
        self.result = ipywidgets.HTML()
        button = self.button("Recupera l'original", self.restore)
        self.lay_out(row(self.choice, button), self.result, self.notice)

    def restore(self) -> None:
        self.result.value = ""
        if self.choice.value is None:
            raise ErrorDocuBot("Tria primer un quadern.")
        self.result.value = escape(restore(Path(self.choice.value)))


def restore(name: Path) -> str:
    folder = next((f for f in (Path.cwd(), *Path.cwd().parents) if (f / RECORD).exists()), None)
    if folder is None:
        raise ErrorDocuBot(
            "Aquest quadern no és dins la teva còpia del curs. "
            "Obre-la amb «python start.py», o posa-la al dia amb «docubot init CARPETA»."
        )
    if material.is_damaged(name, original := material.originals()[name]):
        raise ErrorDocuBot(f"L'original de {name} també està malmès. Torna a baixar el curs.")
    try:
        kept = put(folder, name, original)
    except OSError as error:
        raise ErrorDocuBot(f"No puc recuperar {name}: {material.cause(error)}") from error
    yours = f" El teu és a {kept.relative_to(folder).as_posix()}." if kept else ""
    reload = "Si el tens obert, ves-hi i tria File → Reload Notebook from Disk."
    return f"✓ {name.as_posix()} torna a ser l'original.{yours} {reload}"
