"""Whose each file is. What is not certain is nobody's until the instructor settles it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePosixPath

from docubot.classroom.grading.files import ANSWER_FORMATS, File, Parts
from docubot.classroom.grading.layouts import Sender, own_signature
from docubot.classroom.grading.lists import Person
from docubot.classroom.grading.names import alike, key, within, words
from docubot.classroom.grading.output import ASSIGNMENTS
from docubot.classroom.grading.roster import Roster
from docubot.editions import _
from docubot.errors import ErrorDocuBot

NAMESAKES = _("hi ha més d'un alumne amb aquest nom")


@dataclass
class Question:
    label: str  # what it is called in the file that settles it
    why: str
    candidates: Sequence[Person]  # whose marks it could change; with none, anyone's


Whose = list[Person] | Question
Rolls = dict[Parts, list[Sender]]  # who has one name, or one id, in each download


class Attribution:
    def __init__(self, senders: dict[File, Sender], roster: Roster, settled: Mapping[str, str]):
        self.senders, self.roster, self._settled = senders, roster, settled
        self.sent: dict[Sender, list[File]] = defaultdict(list)
        for file, sender in senders.items():
            self.sent[sender].append(file)
        self._signs = {s: own_signature(s.name, files) for s, files in self.sent.items()}
        self._whose = self._enrol()
        self._labels = {label: person for person, label in roster.labels().items()}
        self._identify_senders()
        whose = {file: self._attribute(file, sender) for file, sender in senders.items()}
        self.owners = {f: found for f, found in whose.items() if isinstance(found, list)}
        self.questions = {f: found for f, found in whose.items() if isinstance(found, Question)}

    def _enrol(self) -> dict[Sender, Whose]:
        """With no list, a name is one person, or as many as it is in any one download."""
        roster = self.roster
        whose: dict[Sender, Whose] = {}
        rolls: dict[tuple[str, str], Rolls] = defaultdict(lambda: defaultdict(list))
        for sender in (s for s in self.sent if s.label not in self._settled):
            if sender.is_anonymous:
                whose[sender] = [roster.participant(sender.id)]
            elif sender.kind != "loose" and not roster.is_closed:
                identity = (sender.user, "" if sender.user else key(sender.name))
                rolls[identity][sender.roll].append(sender)
        for (user, __), downloads in sorted(
            rolls.items(), key=lambda item: not item[0][0]
        ):  # ids first
            namesakes = max(downloads.values(), key=len)
            if not user and any(person.ids for person in roster.fitting(namesakes[0].name)):
                continue  # a folder made by hand, for someone who is on the platform
            all_sent = [sender for senders in downloads.values() for sender in senders]
            several = len(namesakes) > 1 and not user
            for senders in [[sender] for sender in namesakes] if several else [all_sent]:
                first, files = senders[0], [f for sender in senders for f in self.sent[sender]]
                person = roster.add(Person(first.name, signs=own_signature(first.name, files)))
                for signature in {key(file.signature) for file in files if file.signature}:
                    roster.signers[signature].append(person)
                roster.identify(person, first.user, participant=first.participant * several)
                whose |= {first: [person]} if several else {}
        # Someone known by a login also goes by how they sign, unless that is another's name.
        for person in [p for p in roster.people if p.signs and {*roster.fitting(p.signs)} <= {p}]:
            roster.index(person, person.signs)
        loose = Counter(s.name for s in self.senders.values() if s.kind == "loose" and s.name)
        for name in [] if roster.is_closed else sorted(loose, key=lambda n: (-loose[n], -len(n))):
            if not roster.resembling(name) and Sender("loose", name, ()).label not in self._settled:
                roster.add(Person(name))
        return whose

    def _identify_senders(self) -> None:
        found = {s: self._people_for(s) for s in self.sent if s.kind != "loose"} | self._whose
        present: dict[tuple[Parts, Person], set[str]] = defaultdict(set)
        for sender, whose in found.items():
            if isinstance(whose, list) and len(whose) == 1:
                present[sender.place, whose[0]].add(sender.id)
        for sender, whose in found.items():
            if isinstance(whose, Question):
                if not whose.candidates and sender.kind != "folder":  # one of those not in it
                    absent = [p for p in self.roster.people if (sender.place, p) not in present]
                    whose.candidates = absent or [Person(sender.name)]
            elif len(whose) == 1 and key(sender.name) not in self.roster.groups:
                if len(present[sender.place, whose[0]] - {""}) > 1 and not self._by_id(sender):
                    found[sender] = Question(sender.label, NAMESAKES, whose)
                else:
                    self.roster.identify(whose[0], sender.user, participant=sender.participant)
        self._whose = found

    def _by_id(self, sender: Sender) -> list[Person]:
        """A group's number may be a participant's too, so Moodle's name must agree."""
        numbered = self.roster.participants.get(sender.participant)
        agrees = numbered and set(words(numbered.name)) & set(words(sender.name))
        return [numbered] if numbered and agrees else self.roster.with_id(sender.user)

    def _people_for(self, sender: Sender) -> Whose:
        roster, name, signs = self.roster, sender.name, self._signs[sender]
        if accounts := roster.groups.get(key(name)):
            members = [p for p in roster.people if any(p in account for account in accounts)]
            why = _("les llistes no diuen el mateix de qui és d'aquest grup")
            return members if len(accounts) == 1 else Question(sender.label, why, members)
        if len(found := self._by_id(sender)) == 1:
            return found
        is_full = len(words(name)) > 1 or sender.kind == "canvas"
        found = roster.called(name) or (roster.fitting(name) if is_full else [])
        # "Pau Vila" may sign "Pau Vila Roca" or "Pau Vila Mas", but one person is not both.
        rivals = [p for p in found if within(name, signs) and within(name, p.signs)]
        fits = [p for p in found if p not in rivals or alike(p.signs, signs)]
        if len(fits) == 1:
            return fits
        why = NAMESAKES if found else _("no és a la llista de la classe")
        return Question(sender.label, why, found or roster.resembling(signs or name))

    def _attribute(self, file: File, sender: Sender) -> Whose:
        # With its sender, since a copy has the name and the code of the original.
        label = f"{file.parts[-1]} #{file.digest}" + f" ({sender.label})" * (sender.kind != "loose")
        if typed := self._settled.get(label) or self._settled.get(file.path):
            return self._named(typed)
        whose: Whose
        if typed := self._settled.get(sender.label):
            whose = self._named(typed)
            if len(whose) == 1:
                self.roster.identify(whose[0], sender.user, participant=sender.participant)
        elif sender.kind == "loose":
            is_stray = not file.notebook and not file.path.lower().endswith(ANSWER_FORMATS)
            whose = [] if is_stray else self._loose(file, sender, label)
        else:
            whose = self._whose[sender]
        if isinstance(whose, Question) or not whose or sender.is_anonymous or not file.notebook:
            return whose
        signed, sent = file.signature, self.sent[sender]
        authors = self.roster.fitting(signed) if len(words(signed)) > 1 else []
        if authors and not set(whose) & set(authors):
            why = _("arriba com a «{name}», però `ALUMNE` diu «{signed}»").format(
                name=sender.name, signed=signed
            )
            return Question(label, why, [*whose, *authors])
        for named in self.roster.mentioned(file.parts[-1].removeprefix(f"{sender.name}_")):
            if not set(whose) & set(named):
                return Question(
                    label, _("el nom del fitxer és d'un altre alumne"), [*whose, *named]
                )
        if sender.kind == "folder" and not (typed or self.roster.is_closed or self._signs[sender]):
            answers = file.notebook.exercises
            same = [f for f in sent if f.notebook and f.notebook.exercises == answers]
            folders = {f.parts[:-1] for f in same if f.parts[len(sender.place) + 2 :]}
            if len(same) > 2 or len(folders) > 1 or any(f.signature for f in sent):
                return Question(
                    label, _("a `{name}` hi pot haver més d'un alumne").format(name=sender.name), []
                )
        return whose

    def _loose(self, file: File, sender: Sender, label: str) -> Whose:
        roster, signed, stem = self.roster, file.signature, PurePosixPath(file.parts[-1]).stem
        titled = [] if stem.isdecimal() else roster.called(stem)
        named = titled or [*chain(*roster.mentioned(stem))]
        if not signed:
            return (
                titled if len(titled) == 1 else Question(label, _("no hi diu cap `ALUMNE`"), named)
            )
        may_be_short = roster.is_closed and len(words(signed)) > 1
        found = roster.fitting(signed) if may_be_short else roster.called(signed)
        namesakes = roster.signers[key(signed)] if found else []  # behind a login
        if len(found := [*dict.fromkeys(found + titled + namesakes)]) > 1:
            return Question(
                label, _("«{signed}» pot ser més d'un alumne").format(signed=signed), found + named
            )
        why = _("«{signed}» no és exactament el nom de cap alumne").format(signed=signed)
        return found or Question(sender.label, why, roster.resembling(signed) + named)

    def _named(self, typed: str) -> list[Person]:
        """The people that the instructor has written, with a + between them."""
        people = []
        for name in [] if key(typed) == "ningu" else map(str.strip, typed.split(" + ")):
            found = [self._labels[name]] if name in self._labels else self.roster.called(name)
            if not found and not self.roster.is_closed:
                found = [self.roster.add(Person(name))]
            if len(found) != 1:
                options = _(" o ").join(
                    _("«{n}»").format(n=n) for n, p in self._labels.items() if p in found
                )
                problem = (
                    _("pot ser {options}").format(options=options)
                    if found
                    else _("no és a la llista de la classe")
                )
                raise ErrorDocuBot(
                    _("{assignments}: «{name}» {problem}.").format(
                        assignments=ASSIGNMENTS, name=name, problem=problem
                    )
                )
            people += found
        return people
