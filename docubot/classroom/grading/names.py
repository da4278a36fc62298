"""When two names are the same, and when they are only close enough to ask."""

import re
from functools import cache
from itertools import combinations

from docubot.nubelia.api_projectes import normalitzar

MAX_WORDS = 7


@cache
def words(name: str) -> tuple[str, ...]:
    """With no case, accents or punctuation. "Puig, Anna" is "Anna Puig"."""
    surnames, _, given = name.partition(",")
    bare = re.sub(r"['’`·•]|(?<=l)\.(?=l)", "", normalitzar(f"{given} {surnames}"))
    return tuple(re.findall(r"[^\W_]+", bare))


def key(name: str) -> str:
    """Equal for the same name. The order of its words counts."""
    return "".join(words(name)) or name.strip()


def within(short: str, long: str) -> bool:
    return set(words(short)) <= set(words(long))


def alike(one: str, other: str) -> bool:
    """Whether one person might sign both ways."""
    return within(one, other) or within(other, one) or key(one) == key(other)


def rotations(name: str) -> set[str]:
    """Its keys with the surnames first, wherever they begin."""
    parts = words(name)
    return {"".join(parts[cut:] + parts[:cut]) for cut in range(len(parts))}


def shortenings(name: str, least: int = 1) -> set[str]:
    """Its keys with any words left out."""
    parts = words(name)[:MAX_WORDS]
    return {"".join(kept) for n in range(least, len(parts)) for kept in combinations(parts, n)}


def slips(name: str) -> set[str]:
    """Its key, whole and less each letter. Names that share one differ by a slip of the finger."""
    whole = key(name)
    return {whole} | {whole[:n] + whole[n + 1 :] for n, c in enumerate(whole) if c.isalpha()}
