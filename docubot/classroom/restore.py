"""A button that puts a notebook's original back. Running its cell alone changes nothing."""

from html import escape
from itertools import count
from pathlib import Path
from typing import Any

import httpx2
import ipywidgets

from docubot.classroom import material
from docubot.classroom.init import RECORD, SET_ASIDE, put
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
    original = material.originals()[name]
    if material.is_damaged(name, original):
        damaged = _("L'original de {name} també està malmès. Torna a baixar el curs.")
        raise ErrorDocuBot(damaged.format(name=name))
    if _is_open(folder / name):
        refusal = _(
            "Tens {name} obert, i el que no hi hagis desat es perdria. Desa'l, tanca'n la pestanya "
            "i torna-ho a provar des d'un altre quadern."
        )
        raise ErrorDocuBot(refusal.format(name=name.as_posix()))
    try:
        return _replace(folder, name, original)
    except OSError as error:
        failure = _("No puc recuperar {name}: {cause}")
        raise ErrorDocuBot(failure.format(name=name, cause=material.cause(error))) from error


def _replace(folder: Path, name: Path, original: bytes) -> str:
    if not (folder / name).exists():
        put(folder, name, original)
        return _("✓ {name} torna a ser l'original.").format(name=name.as_posix())
    work = (folder / name).read_bytes()
    if work == original:
        same = _("{name}, tal com està desat, ja és l'original: no he canviat res.")
        return same.format(name=name.as_posix())
    places = (SET_ASIDE / name.with_stem(f"{name.stem}-{number}") for number in count(1))
    kept = next(place for place in places if not (folder / place).exists())
    put(folder, kept, work)
    put(folder, name, original)
    done = _("✓ {name} torna a ser l'original. El que hi tenies desat és a {kept}.")
    return done.format(name=name.as_posix(), kept=kept.as_posix())


def _is_open(path: Path) -> bool:
    """Whether a browser's tab holds it, as far as the user's own Jupyter servers know."""
    from jupyter_server.serverapp import list_running_servers

    for server in list_running_servers():
        root = Path(server["root_dir"]).resolve()
        if path.is_relative_to(root):
            tabs = [s["path"] for s in _sessions(server) if (s["kernel"] or {}).get("connections")]
            if path.relative_to(root).as_posix() in tabs:
                return True
    return False


def _sessions(server: dict[str, Any]) -> list[dict[str, Any]]:
    credentials = {"Authorization": f"token {server['token']}"}
    try:
        reply = httpx2.get(f"{server['url']}api/sessions", headers=credentials, trust_env=False)
        return list(reply.raise_for_status().json())
    except (httpx2.HTTPError, ValueError):  # it has stopped, or asks for a password
        return []
