"""A button that puts a notebook's original back. Running its cell alone changes nothing."""

from html import escape
from pathlib import Path

import ipywidgets

from docubot.classroom import material
from docubot.classroom.init import RECORD, put
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.views.widgets.panel import Panel, row


def restaurar() -> None:
    """Et deixa triar un quadern i en recupera l'original. El teu es guarda a `anteriors`."""
    Restorer().show("", _("Tria un quadern i prem «Recupera l'original»."))


class Restorer(Panel):
    title = _("Recupera un quadern")

    def __init__(self) -> None:
        super().__init__()
        names = [name.as_posix() for name in material.originals() if "img" not in name.parts]
        self.choice = ipywidgets.Dropdown(
            options=names, value=None, description=_("Quadern"), layout={"width": "auto"}
        )
        self.result = ipywidgets.HTML()
        button = self.button(_("Recupera l'original"), self.restore)
        self.lay_out(row(self.choice, button), self.result, self.notice)

    def restore(self) -> None:
        self.result.value = ""
        if self.choice.value is None:
            raise ErrorDocuBot(_("Tria primer un quadern."))
        self.result.value = escape(restore(Path(self.choice.value)))


def restore(name: Path) -> str:
    folder = next((f for f in (Path.cwd(), *Path.cwd().parents) if (f / RECORD).exists()), None)
    if folder is None:
        raise ErrorDocuBot(
            _(
                "Aquest quadern no és dins la teva còpia del curs. Obre-la amb «python start.py», "
                "o posa-la al dia amb «docubot init CARPETA»."
            )
        )
    if material.is_damaged(name, original := material.originals()[name]):
        raise ErrorDocuBot(
            _("L'original de {name} també està malmès. Torna a baixar el curs.").format(name=name)
        )
    try:
        kept = put(folder, name, original)
    except OSError as error:
        raise ErrorDocuBot(
            _("No puc recuperar {name}: {material}").format(
                name=name, material=material.cause(error)
            )
        ) from error
    yours = (
        _(" El teu és a {kept}.").format(kept=kept.relative_to(folder).as_posix()) if kept else ""
    )
    reload = _("Si el tens obert, ves-hi i tria File → Reload Notebook from Disk.")
    return _("✓ {name} torna a ser l'original.{yours} {reload}").format(
        name=name.as_posix(), yours=yours, reload=reload
    )
