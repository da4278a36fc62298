import pytest

from docubot.contracte import ContracteInvalid, netejar_json, validar_contracte


@pytest.mark.parametrize("text", ['{"a": {}}', '```json\n{"a": {}}\n```', 'Té: {"a": {}}. Adéu'])
def test_the_object_is_cut_out(text):
    assert netejar_json(text) == '{"a": {}}'


@pytest.mark.parametrize("text", ["", "No ho sé", "} {"])
def test_text_without_an_object_is_refused(text):
    with pytest.raises(ContracteInvalid, match="cap objecte"):
        netejar_json(text)


@pytest.mark.parametrize("project", [{}, {"projecte": None}, {"projecte": "Atlas"}])
def test_a_valid_classification_comes_back(project):
    data = {"categoria": "facturacio", **project}
    assert validar_contracte(data, ["Atlas"]) == data


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([], "objecte"),
        ({}, "Categoria desconeguda"),
        ({"categoria": "facturació"}, "Categoria desconeguda"),
        ({"categoria": ["altres"]}, "Categoria desconeguda"),
        ({"categoria": "altres", "urgent": True}, "inesperats: urgent"),
        ({"categoria": "altres", "projecte": 3}, "ha de ser un nom"),
        ({"categoria": "altres", "projecte": "Safir"}, "no existeix"),
    ],
)
def test_a_broken_contract_names_the_cause(data, cause):
    with pytest.raises(ContracteInvalid, match=cause):
        validar_contracte(data, ["Atlas"])
