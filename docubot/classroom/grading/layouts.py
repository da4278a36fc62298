"""Who sent each file, as far as its path says: a platform's name for them, or a folder's."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from docubot.classroom.catalog import exercises
from docubot.classroom.grading.files import File, Parts
from docubot.classroom.grading.names import alike, key, words
from docubot.classroom.grading.notebook import EXERCISE, clean_name

Kind = Literal["moodle", "canvas", "blackboard", "folder", "loose"]
Listed = Callable[[str], object]  # true for the name of someone on the class list

WORK = (
    f"({EXERCISE}|lliuraments?|tasca|tasques|pr[aàá]ctica|setmana|recuperaci[oó]n?"
    "|assignments?|submissions?|tasks?|homework|week|resit|tareas?|entregas?|semana)"
)
DATE = r"20\d\d_[01]?\d_|20\d\d[01]\d[0-3]\d_\d{4}(\d\d)?_|[0-3]\d_[01]\d_"
PLATFORMS: dict[Kind, re.Pattern[str]] = {
    "moodle": re.compile(r"(?P<name>.+?)(_(?P<participant>\d+))?_assignsubmission_"),
    "blackboard": re.compile(r".*?_(?P<user>(?P<name>[^_ ]+))_(attempt|intento?)_\d{4}(-\d\d){5}"),
    # Not names typed by hand that look like it, such as exercici_1_15_anna or copia_2027_01_15.
    "canvas": re.compile(
        rf"(?!{WORK}_)(?P<name>[^\dA-Z ]+?)(?P<late>_LATE|_late)?_(?!{DATE})(?P<user>\d+)_"
        r"(\d\d+_.|(link|text)\.html$)"
    ),
}
RECEIPT = re.compile(r"\W*(?:Name|Nom|Nombre): (.+) \((\S+)\)")
TASK_FOLDER = re.compile(rf"{WORK}([ _-]*\d\d?(?!\d).*)?|corre[uo]s?|e-?mails?", re.IGNORECASE)
GROUP_FOLDER = re.compile(r"(grupo?|group|class?e|class|torn|turno)\b", re.IGNORECASE)
ANONYMOUS = ("participant", "participante")


@dataclass(frozen=True)
class Sender:
    kind: Kind
    name: str
    place: Parts  # the download or folder that holds this sender among others
    user: str = ""  # an id that lasts all term
    participant: str = ""  # Moodle's number, which holds for one assignment
    late: bool = False

    @property
    def is_anonymous(self) -> bool:
        return self.kind == "moodle" and key(self.name) in ANONYMOUS

    @property
    def id(self) -> str:
        return self.user or self.participant

    @property
    def label(self) -> str:
        if self.kind == "loose":
            return f"ALUMNE: {self.name}"
        if self.kind == "folder":
            return "/".join((*self.place, self.name, ""))
        return f"{self.name}_{self.id}" if self.id not in ("", self.name) else self.name

    @property
    def roll(self) -> Parts:
        """Where a name that comes twice is two people: a download, or all the groups' folders."""
        return tuple(part for part in self.place if not GROUP_FOLDER.match(part))


def senders(files: Sequence[File], listed: Listed) -> dict[File, Sender]:
    found = dict(_senders(files, listed, ()))
    receipts = (RECEIPT.match(file.text[:500].decode(errors="replace")) for file in files)
    names = {receipt[2]: clean_name(receipt[1]) for receipt in receipts if receipt}
    split = sorted((login for login in names if "_" in login), key=len, reverse=True)
    for file, sender in found.items():
        if sender.kind == "blackboard":  # the receipt has the name, and the login with its "_"
            login = next((login for login in split if f"_{login}_" in file.path), sender.id)
            found[file] = Sender(sender.kind, names.get(login, login), sender.place, login)
    return found


def own_signature(name: str, files: Sequence[File]) -> str:
    """How someone signs: like their name, or else as in most of their signed notebooks."""
    signed = Counter(file.signature for file in files if file.signature)
    usual = max(signed, key=signed.__getitem__, default="")
    is_most = 2 * sum(n for other, n in signed.items() if alike(usual, other)) > signed.total()
    like_it = [signature for signature in signed if alike(name, signature)]
    return max(like_it, key=lambda s: len(words(s)), default=usual if is_most else "")


def _senders(files: Sequence[File], listed: Listed, place: Parts) -> Iterator[tuple[File, Sender]]:
    depth = len(place)
    groups: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if len(file.parts) > depth:
            groups[file.parts[depth]].append(file)
    folders = {
        part
        for part, group in groups.items()
        if any(file.is_folder or len(file.parts) > depth + 1 for file in group)
    }
    for part, group in groups.items():
        sender = _platform(part, place)
        if not sender and part in folders:
            name = _folder_name(part)
            if not listed(name) and _holds_a_class(group, depth, listed, len(folders) == 1):
                yield from _senders(group, listed, (*place, part))
                continue
            sender = Sender("folder", name, place)
        yield from ((file, sender or Sender("loose", file.signature, place)) for file in group)


def _platform(part: str, place: Parts) -> Sender | None:
    for kind, pattern in PLATFORMS.items():
        if named := pattern.match(part):
            fields = named.groupdict("")
            name, late = clean_name(fields.pop("name")), bool(fields.pop("late", ""))
            return Sender(kind, name, place, late=late, **fields)
    return None


def _holds_a_class(files: list[File], depth: int, listed: Listed, lone: bool) -> bool:
    """A folder is one student's unless its name or what it holds shows that it is for several."""
    name = _folder_name(files[0].parts[depth])
    notebooks = [file for file in files if file.notebook]
    answered = [file.notebook.exercises for file in files if file.notebook]
    if (
        TASK_FOLDER.fullmatch(name)
        or GROUP_FOLDER.match(name)
        or any(name == exercise.slug for exercise in exercises().values())
        or (len(answered) > 1 and set(answered) == {(name,)})
        or any(_platform(part, ()) for file in files for part in file.parts[depth + 1 :])
    ):
        return True
    if any(key(file.signature) == key(name) for file in notebooks):
        return False
    inside = [(_folder_name(f.parts[depth + 1]), f) for f in notebooks if f.parts[depth + 2 :]]
    if any(listed(folder) or key(folder) == key(file.signature) for folder, file in inside):
        return True
    signers = Counter(key(file.signature) for file in notebooks if file.signature)
    several = len(signers) > 2 - lone and 2 * max(signers.values()) <= signers.total()
    return several or (lone and len({folder for folder, _ in inside}) > 1)


def _folder_name(part: str) -> str:
    return clean_name(re.sub(r"(?i)\.zip$", "", part))
