"""Prints what the widgets and the progress table show, in this process's language."""

import json

import IPython.display
import ipywidgets

from docubot import crear_client, respondre_amb_eina, restaurar
from docubot.classroom.progress import mostrar_progres
from docubot.guio import crida
from docubot.views import widgets
from docubot.views.widgets import panel

shown = []
panel.display = IPython.display.display = lambda bundle, raw: shown.append(bundle)
record = []
script = [crida("consultar_projecte", nom="Atlas"), "ĝĝ"]
respondre_amb_eina("ĝĝ", client=crear_client(guio=script, registre=record))
widgets.pas_a_pas(record)
widgets.fes_de_model()
widgets.xat(crear_client(guio=["ĝĝ"]))
mostrar_progres("exercises")
restaurar()

pages = [bundle.get("text/html") or bundle.get("text/markdown", "") for bundle in shown]
for widget in list(ipywidgets.widgets.widget._instances.values()):
    pages += [getattr(widget, name, "") or "" for name in ("description", "placeholder", "tooltip")]
    if isinstance(widget, ipywidgets.HTML):
        pages.append(widget.value)
print(f"\n{json.dumps(pages)}")
