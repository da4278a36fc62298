"""The frame of every widget: a title, buttons whose errors show in place, and a static form."""

from collections.abc import Callable
from html import escape

import ipywidgets
from IPython.display import display

from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.views.markup import AMBER, RED, block, card, note, prose

Action = Callable[[], object]

BORDER = "1px solid rgba(128,128,128,0.4)"
READ_ONLY = _("Això és una mostra fixa. Executa la cel·la a JupyterLab per fer-la servir.")
MAX_TEXT = 20_000  # characters in a text box


class Panel:
    title: str

    def __init__(self) -> None:
        self.notice, self.decision = ipywidgets.HTML(), ipywidgets.VBox()
        self.box = ipywidgets.VBox(
            layout={"border": BORDER, "padding": "10px", "max_width": "70em"}
        )
        self.box.add_class("docubot-widget")

    def lay_out(self, *children: ipywidgets.Widget) -> None:
        self.box.children = [ipywidgets.HTML(f"<b>{self.title}</b>"), *children]

    def button(self, label: str, action: Action, style: str = "") -> ipywidgets.Button:
        button = ipywidgets.Button(description=label, button_style=style, layout={"width": "auto"})
        button.on_click(lambda _: self.attempt(action))
        return button

    def confirm(self, summary: str, approve: Action, reject: Action) -> None:
        """New buttons for each action, so that a double click cannot approve the next one."""

        def decide(action: Action) -> None:
            if buttons in self.decision.children:
                self.decision.children = []
                action()

        question = card(
            _("<b>Cal que ho confirmis</b>{summary}").format(summary=prose(summary)),
            f"rgb({AMBER})",
        )
        yes = self.button(_("Aprova"), lambda: decide(approve), "success")
        buttons = row(yes, self.button(_("Rebutja"), lambda: decide(reject)))
        self.decision.children = [ipywidgets.HTML(question), buttons]

    def attempt(self, action: Action) -> None:
        """Jupyter sends a callback's exception to a log that nobody has open."""
        self.notice.value = block(note(_("Un moment…")))
        problem = ""
        try:
            action()
        except ErrorDocuBot as error:
            problem = str(error)
        except KeyboardInterrupt:
            problem = _("Interromput.")
        except Exception as error:
            problem = _("Hi ha hagut un error inesperat ({kind}): {error}").format(
                kind=type(error).__name__, error=error
            )
        self.notice.value = problem and card(f"<b>✗</b> {escape(problem)}", f"rgb({RED})")

    def show(self, static_html: str, static_text: str) -> None:
        frame = f'<div style="border:{BORDER};padding:10px;max-width:70em">{{}}</div>'
        bundle = self.box._repr_mimebundle_() | {
            "text/html": frame.format(block(f"<b>{self.title}</b>{note(READ_ONLY)}{static_html}")),
            "text/plain": f"{self.title}\n{static_text}",
        }
        display(bundle, raw=True)  # type: ignore[no-untyped-call]


def row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    return ipywidgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def text_area(label: str, value: str, rows: int) -> ipywidgets.Textarea:
    """Sent whole on leaving the box: sent key by key to a busy kernel, a click can overtake it."""
    return ipywidgets.Textarea(
        value, description=label, rows=rows, continuous_update=False, layout={"width": "auto"}
    )


def read(box: ipywidgets.Text | ipywidgets.Textarea) -> str:
    if len(box.value) > MAX_TEXT:
        raise ErrorDocuBot(
            _("El text és massa llarg: el màxim és {max_text} caràcters.").format(max_text=MAX_TEXT)
        )
    return str(box.value).strip()
