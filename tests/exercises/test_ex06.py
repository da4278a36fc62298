"""A key drawn by chance gets the same verdict every time."""

import random
from uuid import uuid4

import pytest
from answers import Case, namespace
from answers.ex06 import keyed

from docubot.classroom.marking import mark


@pytest.mark.parametrize(
    "key", ["str(random.randrange(10**6))", "uuid4().hex[:5]", "str(secrets.randbelow(10**6))"]
)
def test_the_same_keys_collide_on_every_run(key):
    names = namespace(Case("06", keyed("weak", key)))
    first, second = mark("06", names), mark("06", names)
    assert first["points"] == 9
    assert first == second  # the message counts the collisions


def test_the_student_gets_their_own_chance_back():
    names = namespace(Case("06", keyed("strong", "str(random.getrandbits(64))")))
    drawn = set()
    for _ in range(2):
        mark("06", names)
        drawn |= {random.random(), uuid4()}
    assert len(drawn) == 4
