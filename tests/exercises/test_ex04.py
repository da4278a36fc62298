import pytest
from answers import Answer, Case, namespace
from answers.ex04 import SINGLE_MENDS

from docubot.classroom.marking import mark


@pytest.mark.parametrize("mended", SINGLE_MENDS)
def test_each_mend_earns_its_own_points(mended):
    answer = Answer(mended, start="starter", edit=SINGLE_MENDS[mended])
    checks = mark("04", namespace(Case("04", answer)))["checks"]
    assert [check["id"] for check in checks if check["points"]] == [mended]
