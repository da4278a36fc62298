"""The people of a class, and the ways to look one up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, product

from docubot.classroom.grading.lists import ClassList, Entry, Person
from docubot.classroom.grading.names import MAX_WORDS, key, rotations, shortenings, slips, words


class Roster:
    def __init__(self, lists: Sequence[ClassList]) -> None:
        self.people: list[Person] = []
        self.participants: dict[str, Person] = {}
        self.groups: dict[str, set[frozenset[Person]]] = defaultdict(set)  # by each list's account
        self._lists = lists
        self._index: dict[tuple[str, str], dict[Person, None]] = defaultdict(dict)
        for found in sorted(lists, key=lambda found: found.entries[0].person.anonymous):
            self._enrol(found, may_add=found.is_own or not lists[0].is_own)
        self.is_closed = any(not person.anonymous for person in self.people)

    def add(self, person: Person) -> Person:
        self.people.append(person)
        self.index(person, person.name)
        return person

    def index(self, person: Person, name: str) -> None:
        parts = shortenings(name) | rotations(name)
        near = slips(name).union(*map(slips, shortenings(name, least=2)))
        for kind, keys in (("name", {key(name)}), ("part", parts), ("slip", near)):
            for each in keys:
                self._index[kind, each][person] = None

    def join(self, name: str, gone: Person | None, person: Person) -> None:
        """The instructor says that whoever had this name is this person."""
        self.index(person, name)
        if not gone or gone is person:
            return
        self.people.remove(gone)
        for people in (people for people in self._index.values() if gone in people):
            people[person] = people.pop(gone)
        for entry in (e for found in self._lists for e in found.entries if e.person is gone):
            entry.person = person
        for number in gone.participants:
            self.identify(person, participant=number)
        for group, accounts in self.groups.items():
            self.groups[group] = {a - {gone} | {person} if gone in a else a for a in accounts}

    def replaced(self) -> dict[Person, list[Person]]:
        """Who is missing from a later list of the same class, and who is new in it."""
        people = {person for person in self.people if not person.anonymous}
        rolls = [{entry.person for entry in found.entries} & people for found in self._lists]
        found: dict[Person, list[Person]] = defaultdict(list)
        for earlier, later in combinations(rolls, 2):
            if not earlier & later:
                continue
            for gone, new in product(earlier - later, later - earlier):
                are_two = any({gone, new} <= roll for roll in rolls)
                if not are_two and gone not in found.get(new, ()):
                    found[gone].append(new)
        return found

    def identify(self, person: Person, *ids: str, participant: str = "") -> None:
        person.ids += [id for id in ids if id and id not in person.ids]
        for id in filter(None, (*ids, person.email)):
            for each in (id, id.partition("@")[0]):
                self._index["id", each.casefold()][person] = None
        if participant and participant not in person.participants:
            self.participants[participant] = person
            person.participants.append(participant)

    def participant(self, number: str) -> Person:
        """Whoever has this number in an anonymous assignment."""
        if number not in self.participants:
            person = self.add(Person(f"Participant {number}", anonymous=True))
            self.identify(person, participant=number)
        return self.participants[number]

    def with_id(self, id: str) -> list[Person]:
        return self._find("id", {id.casefold()})

    def called(self, name: str) -> list[Person]:
        """Those with this very name, e-mail, login or id."""
        return self._find("name", {key(name)}) or self.with_id(name)

    def fitting(self, name: str) -> list[Person]:
        """Also those who would have this name with words left out, or with the surnames first."""
        others = self._find("part", {key(name)}) + self._find("name", rotations(name))
        return [*dict.fromkeys(self.called(name) + others)]

    def resembling(self, name: str) -> list[Person]:
        others = self._find("name", shortenings(name)) + self._find("slip", slips(name))
        return [*dict.fromkeys(self.fitting(name) + others)]

    def mentioned(self, title: str) -> list[list[Person]]:
        """Who each name in a file's name may be. The longest wins, as siblings share surnames."""
        parts, reached = words(title.replace(",", " ")), 0
        found: list[list[Person]] = []
        for start in range(len(parts)):
            for end in range(min(len(parts), start + MAX_WORDS), max(start, reached), -1):
                name = " ".join(parts[start:end])
                if people := self.fitting(name) if " " in name else self._find("name", {name}):
                    found, reached = [*found, people], end
                    break
        return found

    def labels(self) -> dict[Person, str]:
        """Each one's name, with whatever tells them from a namesake."""
        labels = {}
        for person in self.people:
            namesakes = [p for p in self.called(person.name) if key(p.name) == key(person.name)]
            ids = [person.email, *person.ids, *person.participants, namesakes.index(person) + 1]
            labels[person] = person.name + f" ({next(filter(None, ids))})" * (len(namesakes) > 1)
        return labels

    def _find(self, kind: str, keys: set[str]) -> list[Person]:
        return [person for each in sorted(keys) for person in self._index.get((kind, each), ())]

    def _enrol(self, found: ClassList, may_add: bool) -> None:
        members: dict[str, set[Person]] = defaultdict(set)
        times = Counter(key(entry.person.name) for entry in found.entries)
        seen: set[Person] = set()
        for entry in found.entries:
            row = entry.person
            person = self._known(entry, seen, times[key(row.name)] > 1)
            if not person and not (may_add or row.anonymous):
                continue
            entry.person = person = person or self.add(row)
            seen.add(person)
            person.email = person.email or row.email
            if person in self.called(person.name):
                self.identify(person, *row.ids, participant=entry.participant)
            for group in entry.groups:
                members[key(group)].add(person)
        for group, people in members.items():
            self.groups[group].add(frozenset(people))

    def _known(self, entry: Entry, seen: set[Person], has_namesake: bool) -> Person | None:
        """Who a row is in the earlier lists: by an id, or by a name that leaves no doubt."""
        row = entry.person
        for id in filter(None, (row.email, *row.ids)):
            for person in self.with_id(id):
                if "@" in id or key(person.name) == key(row.name):
                    return person
        numbered = self.participants.get(entry.participant)
        if numbered and (row.anonymous or key(numbered.name) == key(row.name)):
            return numbered
        free = [p for p in self.called(row.name) if p not in seen and not (p.email and row.email)]
        is_clear = len(free) == 1 and not has_namesake
        if is_clear or not any(p.email or p.ids or p.participants for p in free):
            return next(iter(free), None)
        return Person(row.name)  # one of them, but which? A stand-in, who gets no row.
