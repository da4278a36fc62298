"""Whose each file is. What is not certain is nobody's until the instructor settles it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import PurePosixPath

from docubot.classroom.grading.files import ANSWER_FORMATS, File, Parts
from docubot.classroom.grading.layouts import BY_HAND, Sender, folder_name, senders
from docubot.classroom.grading.lists import Person
from docubot.classroom.grading.memory import NOBODY, QUESTIONS, Memory
from docubot.classroom.grading.names import alike, key, rotations, within, words
from docubot.classroom.grading.roster import Roster
from docubot.editions import _

NAMESAKES = _("hi ha més d'un alumne amb aquest nom")
SAME_PERSON = " = ?"  # ends the label of a question about a person


@dataclass
class Question:
    why: str
    candidates: Sequence[Person]  # whose marks it could change; with none, anyone's
    label: str = ""  # its row in the workbook, if it is about more than one file


Whose = list[Person] | Question


class Attribution:
    def __init__(self, files: Sequence[File], roster: Roster, memory: Memory) -> None:
        self.roster, self._memory = roster, memory
        if roster.is_closed:
            self._join_people()
        self.senders = senders(files, self._may_be_listed if roster.is_closed else None)
        self.sent: dict[Sender, list[File]] = defaultdict(list)
        for file, sender in self.senders.items():
            self.sent[sender].append(file)
        self._whose: dict[Sender, Whose] = {}
        self._enrol()
        if not roster.is_closed:
            self._join_people()
        self._identify_senders()
        whose = {file: self._attribute(file, sender) for file, sender in self.senders.items()}
        self.owners = {f: found for f, found in whose.items() if isinstance(found, list)}
        self.questions = {f: found for f, found in whose.items() if isinstance(found, Question)}

    def _may_be_listed(self, name: str) -> bool:
        return bool(self.roster.resembling(name)) or key(name) in self.roster.groups

    def _join_people(self) -> None:
        for label in sorted(self._memory.rows(QUESTIONS)):
            name = label.removesuffix(SAME_PERSON)
            for person in (self._answer(label) or [])[:1] if name != label else []:
                self.roster.join(name, next(iter(self._known_as(name)), None), person)

    def _enrol(self) -> None:
        """With no list, an id or a name is one person, or as many as it is in any one download."""
        roster = self.roster
        rolls: dict[str, dict[Parts, list[Sender]]] = defaultdict(lambda: defaultdict(list))
        for sender in sorted(self.sent, key=lambda sender: not sender.user):
            if self._memory.text(QUESTIONS, sender.label, "answer"):
                continue
            if sender.is_anonymous:
                self._whose[sender] = [roster.participant(sender.id)]
            elif sender.kind not in ("loose", "shared") and not roster.is_closed:
                rolls[sender.user or key(sender.name)][sender.roll].append(sender)
        for downloads in rolls.values():
            first, *namesakes = max(downloads.values(), key=len)
            if not first.user and any(person.ids for person in roster.fitting(first.name)):
                continue  # a folder made by hand, for someone who is on the platform
            is_one = first.user or not namesakes
            for own in (
                [[*chain(*downloads.values())]] if is_one else [[s] for s in (first, *namesakes)]
            ):
                person = roster.add(Person(own[0].name, signs=self._signature(own)))
                roster.identify(person, first.user)
                self._whose |= {} if is_one else {own[0]: [person]}
        # Someone known by a login also goes by how they sign, unless that is another's name.
        for person in [p for p in roster.people if p.signs and {*roster.fitting(p.signs)} <= {p}]:
            roster.index(person, person.signs)

    def _signature(self, senders: Sequence[Sender]) -> str:
        """The fullest form of the commonest one."""
        signed = Counter(f.signature for s in senders for f in self.sent[s] if f.signature)
        usual = max(signed, key=signed.__getitem__, default="")
        return max((name for name in signed if within(usual, name)), key=len, default="")

    def _identify_senders(self) -> None:
        roster, found = self.roster, self._whose
        for sender in (s for s in self.sent if s.kind not in ("loose", "shared")):
            found[sender] = found.get(sender) or self._people_for(sender)
        present: dict[tuple[Parts, Person], set[str]] = defaultdict(set)
        for sender, whose in found.items():
            if isinstance(whose, list) and len(whose) == 1:
                present[sender.place, whose[0]].add(sender.id)
        for sender, whose in found.items():
            if isinstance(whose, Question):
                absent = [p for p in roster.people if (sender.place, p) not in present]
                whose.candidates = whose.candidates or absent or [Person(sender.name)]
            elif len(whose) == 1 and key(sender.name) not in roster.groups:
                if len(present[sender.place, whose[0]] - {""}) > 1 and not self._by_id(sender):
                    found[sender] = Question(NAMESAKES, whose)
                elif not self._memory.text(QUESTIONS, sender.label, "answer"):
                    roster.identify(whose[0], sender.user, participant=sender.participant)
        if not roster.is_closed:
            self._enrol_signers()

    def _enrol_signers(self) -> None:
        """A signature is a new student only if it is like nobody's name or signature."""
        loose = [f for f, sender in self.senders.items() if sender not in self._whose]
        times = Counter(f.signature for f in loose if f.signature and not self._settled(f))
        taken = {f.signature for sender in self._whose for f in self.sent[sender] if f.signature}
        for name in sorted(times, key=lambda name: (-times[name], -len(name))):
            if not self.roster.resembling(name) and not any(alike(name, s) for s in taken):
                self.roster.add(Person(name))

    def _by_id(self, sender: Sender) -> list[Person]:
        """A group has a member's id in Canvas, and may have anyone's number in Moodle."""
        if numbered := self.roster.participants.get(sender.participant):
            return [numbered] if set(words(numbered.name)) & set(words(sender.name)) else []
        found = self.roster.with_id(sender.user)
        is_named = any(key(sender.name) in rotations(person.name) for person in found)
        return found if is_named or sender.kind != "canvas" else []

    def _people_for(self, sender: Sender) -> Whose:
        roster, name = self.roster, sender.name
        if accounts := roster.groups.get(key(name)):
            members = [p for p in roster.people if any(p in account for account in accounts)]
            why = _("les llistes no diuen el mateix de qui és d'aquest grup")
            return members if len(accounts) == 1 else Question(why, members)
        if len(found := self._by_id(sender)) == 1:
            return found
        if sender.kind == "canvas" and roster.with_id(sender.user):
            return Question(_("el nom no és el de qui l'envia, i pot ser un grup"), [])
        is_full = len(words(name)) > 1 or sender.kind == "canvas"
        found = roster.called(name) or (roster.fitting(name) if is_full else [])
        signs = key(self._signature([sender]))
        if len(fits := [p for p in found if not found[1:] or key(p.signs) == signs != ""]) == 1:
            return fits
        why = NAMESAKES if found else _("no és a la llista de la classe")
        return Question(why, found or roster.resembling(name))

    def _settled(self, file: File) -> str:
        """The row that answers for this file, for its sender or for a folder that holds it."""
        sender, parts = self.senders[file], file.parts
        labels = [file.label, file.path, sender.label if sender.kind != "loose" else ""]
        for depth in reversed(range(len(parts))):
            labels.append("/".join((*parts[:depth], folder_name(parts[depth]), "")))
        return next((row for row in labels if self._memory.text(QUESTIONS, row, "answer")), "")

    def _attribute(self, file: File, sender: Sender) -> Whose:
        label = self._settled(file)
        whose = self._answer(label) if label else self._unsettled(file, sender)
        if isinstance(whose, Question):
            whose = Question(whose.why, whose.candidates, whose.label or file.label)
            if owners := self._memory.inherited.get(file.path):
                self._memory.state(QUESTIONS, whose.label, "answer", owners)
                return self._attribute(file, sender)
        elif label == sender.label and len(whose) == 1 and sender.kind != "canvas":
            self.roster.identify(whose[0], sender.user, participant=sender.participant)
        return whose

    def _unsettled(self, file: File, sender: Sender) -> Whose:
        whose = self._whose.get(sender)
        if sender.kind not in BY_HAND and isinstance(whose, Question):  # an account, with its files
            return Question(whose.why, whose.candidates, sender.label)
        if isinstance(whose, list):
            is_plain = sender.is_anonymous or not file.notebook
            return whose if is_plain else self._doubt(file, sender, whose) or whose
        is_alone = whose and not any(other.may_be_an_answer for other in self.sent[sender])
        is_answer = file.notebook or file.path.lower().endswith(ANSWER_FORMATS)
        if file.is_folder or not (is_answer or is_alone):
            return []
        signer = self._signer(file)
        if sender.kind == "shared":
            why = _("a `{folder}` hi pot haver més d'un alumne").format(folder=sender.name)
            return Question(why, signer if isinstance(signer, list) else signer.candidates)
        if whose and not (isinstance(signer, list) and signer[0] in whose.candidates):
            return whose
        return (
            signer if isinstance(signer, Question) else self._doubt(file, sender, signer) or signer
        )

    def _doubt(self, file: File, sender: Sender, whose: list[Person]) -> Question | None:
        """Why a notebook may not be its sender's."""
        signed, person = file.signature, whose[0]
        authors = self.roster.fitting(signed) if len(words(signed)) > 1 else []
        why = _("arriba com a «{name}», però `ALUMNE` diu «{signed}»")
        # "Pau Vila" may sign "Pau Vila Roca" or "Pau Vila Mas", but one person is not both.
        are_longer = within(person.name, signed) and within(person.name, person.signs)
        if (authors and not set(whose) & set(authors)) or (
            are_longer and not alike(person.signs, signed)
        ):
            return Question(why.format(name=sender.name, signed=signed), [*whose, *authors])
        for named in self.roster.mentioned(file.parts[-1].removeprefix(f"{sender.name}_")):
            if not set(whose) & set(named):
                return Question(_("el nom del fitxer és d'un altre alumne"), [*whose, *named])
        return None

    def _signer(self, file: File) -> Whose:
        roster, signed, stem = self.roster, file.signature, PurePosixPath(file.parts[-1]).stem
        titled = [] if stem.isdecimal() else roster.called(stem)
        named = titled or [*chain(*roster.mentioned(stem))]
        if not signed:
            return titled if len(titled) == 1 else Question(_("no hi diu cap `ALUMNE`"), named)
        may_be_short = roster.is_closed and len(words(signed)) > 1
        found = roster.fitting(signed) if may_be_short else roster.called(signed)
        if len(found := [*dict.fromkeys(found + titled)]) == 1:
            return found
        why = _("«{signed}» no és exactament el nom d'un sol alumne").format(signed=signed)
        return Question(why, (found or roster.resembling(signed)) + named)

    def _known_as(self, name: str) -> list[Person]:
        """Whoever has this row in the workbook, or had it."""
        record = self._memory.records.get(name)
        labelled = [person for person, label in self.roster.labels().items() if label == name]
        by_email = self.roster.with_id(record.email) if record else []
        return labelled or by_email or self.roster.called(name)

    def _answer(self, label: str) -> list[Person]:
        """The people that the instructor has written, with a + between them."""
        answer, people = self._memory.text(QUESTIONS, label, "answer"), []
        for name in [] if answer in ("", NOBODY) else map(str.strip, answer.split(" + ")):
            found = self._known_as(name)
            if not found and not self.roster.is_closed:
                found = [self.roster.add(Person(name))]
            if len(found) != 1:
                problem = _("«{name}» no és cap alumne de la llista, o pot ser-ne més d'un.")
                raise self._memory.fault(QUESTIONS, label, "answer", problem.format(name=name))
            people += found
        return people
