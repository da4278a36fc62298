"""Fresh material for a check's cases. All of it comes from `student.random`."""

from collections.abc import Iterable
from itertools import product
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")

CONSONANTS = "bdlmrstvz"
VOWELS = "aeiou"
ENDINGS = "kxz"  # so that a made-up word is no real one


def words(random: Random, count: int) -> list[str]:
    """Made-up words, such as `belumak`. None repeats in a run, or is a part of another."""
    used: set[str] = vars(random).setdefault("words_used", set())
    found: list[str] = []
    while len(found) < count:
        syllables = [random.choice(CONSONANTS) + random.choice(VOWELS) for __ in range(3)]
        new = "".join(syllables) + random.choice(ENDINGS)
        if new not in used:
            used.add(new)
            found.append(new)
    return found


def word(random: Random) -> str:
    return words(random, 1)[0]


def names(random: Random, count: int) -> list[str]:
    """Different proper names, such as `Belumak`, which the simulator reads as names."""
    return [each.capitalize() for each in words(random, count)]


def name(random: Random) -> str:
    return names(random, 1)[0]


def sentence(random: Random) -> str:
    """A text that no answer can hold by chance, such as `Belumak sitodax varumez.`"""
    return " ".join(words(random, 3)).capitalize() + "."


def numbers(random: Random, count: int) -> list[int]:
    """Different numbers of five digits, so that none is a part of another."""
    return random.sample(range(10_000, 100_000), count)


def ids(random: Random, prefix: str, count: int) -> list[str]:
    """Different identifiers: with the prefix `K-`, such as `K-48213`."""
    return [f"{prefix}{number}" for number in numbers(random, count)]


def shuffled(random: Random, items: Iterable[T]) -> list[T]:
    """A copy in a fresh order. Never pass a set: its own order changes with the process."""
    copy = list(items)
    random.shuffle(copy)
    return copy


def combinations(random: Random, *options: Iterable[Any]) -> list[tuple[Any, ...]]:
    """Every way to take one value from each of `options`, in a fresh order."""
    return shuffled(random, product(*options))
