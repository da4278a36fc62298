import ipywidgets
import pytest

from docubot.views.widgets import panel


@pytest.fixture
def shown(monkeypatch):
    """The bundles that the widgets display."""
    bundles = []
    monkeypatch.setattr(panel, "display", lambda bundle, raw: bundles.append(bundle))
    return bundles


@pytest.fixture
def button():
    def find(widget, label):
        if isinstance(widget, ipywidgets.Button) and widget.description == label:
            return widget
        return next(filter(None, (find(c, label) for c in getattr(widget, "children", []))), None)

    return lambda widget_panel, label: find(widget_panel.box, label)
