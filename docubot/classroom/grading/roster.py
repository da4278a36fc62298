"""Gathers each person's files: equal names may be two people, and unequal ones the same."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from docubot.classroom.grading.files import File, Parts, answered
from docubot.classroom.grading.layouts import Owner, folded, loose_owner, owners, unaccented
from docubot.classroom.grading.notebook import clean_name
from docubot.classroom.grading.outcome import Outcome

Outcomes = Mapping[File, Mapping[str, Outcome]]
Submissions = dict[Owner, list[File]]
SameClass = Callable[[Parts, Parts], bool]


@dataclass
class Person:
    name: str
    files: Submissions
    doubts: list[str] = field(default_factory=list)
    guessed: bool = False  # some of these files may be a namesake's

    @cached_property
    def answered(self) -> set[str]:
        return answered(file for files in self.files.values() for file in files)

    def may_be(self, other: "Person") -> bool:
        """Nothing that one person could not have handed in."""
        rolls = {owner.roll for owner in self.files} & {owner.roll for owner in other.files}
        return not rolls and not self.answered & other.answered


def roster(files: Sequence[File], outcomes: Outcomes) -> list[Person]:
    by_name = _by_name(files, outcomes)
    names_on: dict[Parts, set[str]] = defaultdict(set)
    for name, namesakes in by_name.items():
        for owner in namesakes:
            names_on[owner.roll].add(name)

    @cache
    def same_class(one: Parts, other: Parts) -> bool:
        """Two downloads with mostly the same names are two assignments, not two groups."""
        shared = len(names_on[one] & names_on[other])
        return shared > max(1, min(len(names_on[one]), len(names_on[other])) / 2)

    people = [
        person
        for _, namesakes in sorted(by_name.items())
        for person in _tell_apart(namesakes, outcomes, same_class)
    ]
    return sorted(people, key=lambda person: unaccented(person.name))


def signature(file: File, outcomes: Outcomes) -> str:
    """ALUMNE as it was when the notebook ended or, failing that, as it is written."""
    ran = [o.result["student"] for o in outcomes.get(file, {}).values() if o.result]
    written = file.notebook.signature if file.notebook else file.signed_by
    return clean_name(next(iter(ran), "")) or written


def _by_name(files: Sequence[File], outcomes: Outcomes) -> dict[str, Submissions]:
    found: dict[str, Submissions] = defaultdict(lambda: defaultdict(list))
    first_with_code: dict[object, Owner] = {}
    for file, owner in owners(files):
        if not owner:
            owner = loose_owner(file, signature(file, outcomes))
            if file.notebook and not owner.unnamed:  # the same signed notebook, sent twice
                owner = first_with_code.setdefault(file.notebook.cells, owner)
        found[folded(owner.name)][owner].append(file)
    return found


def _tell_apart(namesakes: Submissions, outcomes: Outcomes, same_class: SameClass) -> list[Person]:
    groups = _join(namesakes, outcomes, same_class)
    if len(groups) == 1:
        return [Person(next(iter(groups[0])).name or "(sense nom)", groups[0])]
    signed = _by_signature(namesakes, outcomes)
    settled = len(signed) == len(groups) and all(
        len(_join(group, outcomes, same_class)) == 1 for group in signed
    )
    groups = signed if settled else groups
    guessed = not settled and any(len({o.id or o for o in group}) > 1 for group in groups)
    doubt = f"Hi ha {len(groups)} lliuraments amb aquest nom, i els he deixat separats. " + (
        "No puc saber quins fitxers són de cadascú: revisa'ls i posa tu la nota."
        if guessed
        else "Mira si són de persones diferents."
    )
    firsts = [next(iter(group)) for group in groups]
    ids = [owner.id for owner in firsts]
    if not all(map(str.isdecimal, ids)) or len(set(ids)) < len(ids):
        ids = [str(number) for number in range(1, len(ids) + 1)]
    return [
        Person(f"{owner.name or '(sense nom)'} ({id})", group, [doubt], guessed)
        for owner, id, group in zip(firsts, ids, groups, strict=True)
    ]


def _join(namesakes: Submissions, outcomes: Outcomes, same_class: SameClass) -> list[Submissions]:
    """Equal names are one person, unless their ids differ or both answer the same exercise."""

    def best_first(owner: Owner) -> tuple[bool, int]:
        points = (o.points for file in namesakes[owner] for o in outcomes.get(file, {}).values())
        return not owner.id, 0 if owner.id else -sum(points)

    def two_people(one: Owner, other: Owner) -> bool:
        overlap = answered(namesakes[one]) & answered(namesakes[other])
        return one.roll == other.roll or bool(overlap) and not same_class(one.roll, other.roll)

    groups: list[Submissions] = []
    for owner in sorted(namesakes, key=best_first):
        # An equal id comes first: it is the same download twice, as a zip and unpacked.
        fits = [g for g in groups if owner.id.isdecimal() and owner.id in {o.id for o in g}]
        fits += [g for g in groups if not any(two_people(owner, other) for other in g)]
        if fits:
            fits[0][owner] = namesakes[owner]
        else:
            groups.append({owner: namesakes[owner]})
    return groups


def _by_signature(namesakes: Submissions, outcomes: Outcomes) -> list[Submissions]:
    """The submissions grouped by their ALUMNE; none if any lacks a single one."""
    groups: dict[str, Submissions] = defaultdict(dict)
    for owner, files in namesakes.items():
        names = {folded(signature(file, outcomes)) for file in files} - {""}
        if len(names) != 1:
            return []
        groups[names.pop()][owner] = files
    return list(groups.values())
