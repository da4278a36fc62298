"""Tells whose each file is, from how Moodle, Canvas or a person laid the files out."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import PurePosixPath

from docubot.classroom.catalog import exercises
from docubot.classroom.grading.files import File, Parts
from docubot.classroom.grading.notebook import clean_name

MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_")
WORK = "(ex|exercicis?|exercises?|lliuraments?|tasca|tasques|pr[aà]ctica)"
DATE = r"20\d\d_[01]?\d_|20\d\d[01]\d[0-3]\d_\d{4}(\d\d)?_|[0-3]\d_[01]\d_"
# Not names typed by hand that look like it, such as exercici_1_15_anna or copia_2027_01_15.
CANVAS = re.compile(
    rf"(?!{WORK}_)(?P<name>[^\dA-Z ]+?)(_LATE|_late)?_(?!{DATE})(?P<id>\d+)_"
    r"(\d\d+_.|(link|text)\.html$)"
)
EXERCISE_FOLDER = re.compile(rf"{WORK}([ _-]*\d\d?(?!\d).*)?", re.IGNORECASE)
GROUP_FOLDER = re.compile(r"(grup|classe|torn)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Owner:
    """Within one `roll`, different ids are different people, whatever their names."""

    name: str
    roll: Parts
    id: str = ""
    unnamed: bool = False  # `name` is only the file's


def owners(files: Sequence[File], depth: int = 0) -> Iterator[tuple[File, Owner | None]]:
    """Each file's owner, or None for a loose file, which has to speak for itself."""
    groups: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if len(file.parts) > depth:
            groups[file.parts[depth]].append(file)
    lone = sum(any(file.notebook for file in group) for group in groups.values()) == 1
    lone = lone and sum(_has_children(group, depth) for group in groups.values()) == 1
    for part, group in groups.items():
        place = group[0].parts[:depth]
        owner: Owner | None = None
        if named := MOODLE.match(part):  # its ids change from one assignment to the next
            owner = Owner(clean_name(named["name"]), place, named["id"])
        elif named := CANVAS.match(part):
            owner = Owner(clean_name(named["name"]), ("/canvas",), named["id"])
        elif _has_children(group, depth):
            name = clean_name(re.sub(r"(?i)\.zip$", "", part))
            if _holds_several_people(name, group, depth + 1, lone):
                yield from owners(group, depth + 1)
                continue
            owner = Owner(name, place, name)
        yield from ((file, owner) for file in group)


def loose_owner(file: File, signature: str) -> Owner:
    name = signature or clean_name(PurePosixPath(file.parts[-1]).stem)
    return Owner(name, file.parts, unnamed=not signature)


@cache
def folded(name: str) -> str:
    """A name without its case, accents, punctuation and order of words."""
    joined = re.sub(r"([lL])[·.•]\1", r"\1\1", unicodedata.normalize("NFKD", name))  # Gal·la
    return " ".join(sorted(re.findall(r"[^\W_]+", unaccented(joined)))) or name


def unaccented(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def alike(one: str, other: str) -> bool:
    """Whether they may be one person's: "Anna Puig" with "Puig Roca, Anna" or "puigrocaanna"."""
    return _within(one, other) or _within(other, one)


def alike_pairs(names: Sequence[str]) -> set[tuple[int, int]]:
    """The positions of the names that are `alike`, both ways round, found through an index."""
    words = {word for name in names for word in folded(name).split()}
    holders: dict[str, set[int]] = defaultdict(set)
    for position, name in enumerate(names):
        for word in words.intersection(_pieces(folded(name))):
            holders[word].add(position)
    pairs = set()
    for short, name in enumerate(names):
        rarest_first = sorted((holders[word] for word in folded(name).split()), key=len)
        for long in set.intersection(*rarest_first or [set()]) - {short}:
            if _within(name, names[long]):
                pairs |= {(short, long), (long, short)}
    return pairs


def slips(name: str) -> set[str]:
    """It, whole and less each character. Names that share one differ by a slip of the finger."""
    return {folded(name[:cut] + name[cut + 1 :]) for cut in range(len(name) + 1)}


def _pieces(name: str) -> list[str]:
    """Its words or, if they may be run together, every stretch of it."""
    if " " in name:
        return name.split()
    return [name[start:end] for start, end in combinations(range(len(name) + 1), 2)]


def _within(short: str, long: str) -> bool:
    words, wanted = folded(long).split(), folded(short)
    run_together = len(words) == 1 and len(wanted) > 2  # a group "A" is not in "Anna"
    return all(word in (words[0] if run_together else words) for word in wanted.split())


def _has_children(group: list[File], depth: int) -> bool:
    return any(file.is_folder or len(file.parts) > depth + 1 for file in group)


def _holds_several_people(name: str, files: list[File], depth: int, lone: bool) -> bool:
    """A folder is one student's unless something shows that it only wraps or sorts the class."""
    slugs = {exercise.slug for exercise in exercises().values()} | exercises().keys()
    if EXERCISE_FOLDER.fullmatch(name) or name in slugs:
        return not name.isdecimal() or _answers_one_exercise(name, files)
    if any(MOODLE.match(p) or CANVAS.match(p) for file in files for p in file.parts[depth:]):
        return True
    notebooks = [(file, file.notebook) for file in files if file.notebook]
    signatures = {notebook.signature for _, notebook in notebooks} - {""}
    own = {signature for signature in signatures if alike(name, signature)}
    if own and len(signatures - own) <= 1 and not _differ(own):
        return False
    in_subfolders = all(len(file.parts) > depth + 1 for file, _ in notebooks)
    if in_subfolders and any(
        GROUP_FOLDER.match(name) or folded(file.parts[depth]) == folded(notebook.signature)
        for file, notebook in notebooks
    ):
        return True
    by_exercise: dict[str, list[str]] = defaultdict(list)
    for _, notebook in notebooks:
        by_exercise[notebook.exercises[0]].append(notebook.signature)
    if not lone:
        return any(_differ(set(names) - {""}) for names in by_exercise.values())
    return (
        _differ(signatures)
        or in_subfolders
        or any(len(names) > 1 for names in by_exercise.values())
    )


def _answers_one_exercise(number: str, files: list[File]) -> bool:
    """A folder named 01 may also be the first student's on the list."""
    answered = [file.notebook.exercises for file in files if file.notebook]
    return len(answered) > 1 and set(answered) == {(number,)}


def _differ(names: set[str]) -> bool:
    return any(not alike(one, other) for one, other in combinations(names, 2))
