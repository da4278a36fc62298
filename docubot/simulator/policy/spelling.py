"""What words have in common by their letters alone."""

import re
import threading
from functools import lru_cache

import Stemmer

LANGUAGES = ("ca", "es", "en")

_STEMMERS = {language: Stemmer.Stemmer(language) for language in LANGUAGES}
_STEMMER_LOCK = threading.Lock()  # PyStemmer is not thread-safe

# Spellings that differ between cognates: symbol and símbol, corriente and corrent.
_SPELLINGS = [
    (re.compile(letters), same)
    for letters, same in {
        "ph": "f",
        "y": "i",
        "ie": "e",
        "c(?=[ei])|z|t(?=ion)": "s",
        "qu|k|ch|tx": "c",
        "h|^e(?=s[cpt])": "",
        "v": "b",
        "ue": "o",
        r"(.)\1": r"\1",
    }.items()
]


@lru_cache(maxsize=20_000)
def sound(word: str) -> str:
    """The word without the spellings that set the three languages apart."""
    for letters, same in _SPELLINGS:
        word = letters.sub(same, word)
    return word


def stem_of(word: str, language: str) -> str:
    with _STEMMER_LOCK:
        return str(_STEMMERS[language].stemWord(word)) if word.isascii() else word


def roots(word: str, listed: bool = False) -> frozenset[str]:
    """Unlisted words match by stem or by their first letters, which also pairs most cognates."""
    if listed or not word.isalpha():
        return frozenset([f"~{word}"])
    stems = {stem for language in LANGUAGES if len(stem := stem_of(word, language)) >= 4}
    said = sound(word)
    start = said[: 7 if said.startswith(("inter", "trans", "con", "com", "pre")) else 5]
    start = start if len(said) > 5 else said.rstrip("aeos") if len(said) == 5 else word
    return frozenset(f"~{root}" for root in {word, word.removesuffix("s"), start, *stems})
