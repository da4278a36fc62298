import pytest

from docubot.classroom.saving import WIDGET_STATE, WIDGET_VIEW, keep_static_forms


@pytest.mark.parametrize(("saved", "kept"), [({}, False), ({"b": {}}, False), ({"a": {}}, True)])
def test_a_widget_is_saved_only_with_its_state(saved, kept):
    data = {WIDGET_VIEW: {"model_id": "a"}, "text/html": "<b>mostra</b>"}
    cells = [{"source": "text"}, {"outputs": [{"text": "printed"}, {"data": data}]}]
    metadata = {"widgets": {WIDGET_STATE: {"state": saved}}} if saved else {}
    keep_static_forms({"type": "notebook", "content": {"cells": cells, "metadata": metadata}})
    assert (WIDGET_VIEW in data, data["text/html"]) == (kept, "<b>mostra</b>")


def test_other_files_are_left_alone():
    model = {"type": "file", "content": WIDGET_VIEW}
    keep_static_forms(model)
    assert model["content"] == WIDGET_VIEW
