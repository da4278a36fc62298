"""Who sent each file, as far as its path says: a platform's name for them, or a folder's."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from docubot.classroom.catalog import exercises
from docubot.classroom.grading.files import File, Parts
from docubot.classroom.grading.names import alike, key
from docubot.classroom.grading.notebook import EXERCISE, clean_name

Kind = Literal["moodle", "canvas", "blackboard", "folder", "shared", "loose"]
Listed = Callable[[str], object] | None  # true for a name that may be on the class list

WORK = (
    f"({EXERCISE}|lliuraments?|tasca|tasques|pr[aàá]ctica|setmana|recuperaci[oó]n?"
    "|assignments?|submissions?|tasks?|homework|week|resit|tareas?|entregas?|semana)"
)
DATE = r"20\d\d_[01]?\d_|20\d\d[01]\d[0-3]\d_\d{4}(\d\d)?_|[0-3]\d_[01]\d_"
CANVAS_FILE = r"_(\d\d+_.|(link|text)\.html$)"
PLATFORMS: list[tuple[Kind, str]] = [
    ("moodle", r"(?P<name>.+?)(_(?P<participant>\d+))?_assignsubmission_"),
    ("blackboard", r".*?_(?P<user>(?P<name>[^_ ]+))_(attempt|intento?)_\d{4}(-\d\d){5}"),
    ("canvas", rf"(?P<late>LATE_)?(?P<participant>anon_[A-Za-z\d]+){CANVAS_FILE}"),
    # Not names typed by hand that look like it, such as exercici_1_15_anna or copia_2027_01_15.
    (
        "canvas",
        rf"(?!{WORK}\d*_)(?P<name>\d*[^\W\dA-Z_][^A-Z ]*?)(?P<late>_LATE|_late)?"
        rf"_(?!{DATE})(?P<user>\d+){CANVAS_FILE}",
    ),
]
RECEIPT = re.compile(r"\W*(?:Name|Nom|Nombre): (.+) \((\S+)\)")
TASK_FOLDER = re.compile(rf"{WORK}([ _-]*\d\d?(?!\d).*)?|corre[uo]s?|e-?mails?|\d\d", re.IGNORECASE)
GROUP_FOLDER = re.compile(r"(grupo?|group|class?e|class|torn|turno)\b", re.IGNORECASE)
BY_HAND = ("folder", "shared", "loose")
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
        return bool(self.participant) and key(self.name) in ANONYMOUS

    @property
    def id(self) -> str:
        return self.user or self.participant

    @property
    def label(self) -> str:
        if self.kind in BY_HAND:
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


def _senders(files: Sequence[File], listed: Listed, place: Parts) -> Iterator[tuple[File, Sender]]:
    depth = len(place)
    groups: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if len(file.parts) > depth:
            groups[file.parts[depth]].append(file)
    folders = [part for part, group in groups.items() if _is_folder(group, depth)]
    for part, group in groups.items():
        sender = _platform(part, place)
        if not sender and part in folders:
            kind = _kind_of_folder(group, depth, listed, is_alone=len(folders) == 1)
            if not kind:
                yield from _senders(group, listed, (*place, part))
                continue
            sender = Sender(kind, folder_name(part), place)
        yield from ((file, sender or Sender("loose", file.signature, place)) for file in group)


def _is_folder(files: list[File], depth: int) -> bool:
    return any(file.is_folder or len(file.parts) > depth + 1 for file in files)


def _platform(part: str, place: Parts) -> Sender | None:
    for kind, pattern in PLATFORMS:
        if named := re.match(pattern, part):
            fields = named.groupdict("")
            name = clean_name(fields.pop("name", "Participant"))
            return Sender(kind, name, place, late=bool(fields.pop("late", "")), **fields)
    return None


def _kind_of_folder(files: list[File], depth: int, listed: Listed, is_alone: bool) -> Kind | None:
    """One student's, or "shared" if that is in doubt, or None if it only holds hand-ins."""
    name = folder_name(files[0].parts[depth])
    is_task = TASK_FOLDER.fullmatch(name) or any(name == e.slug for e in exercises().values())
    is_download = any(_platform(part, ()) for file in files for part in file.parts[depth + 1 :])
    if is_download or is_task or GROUP_FOLDER.match(name):
        return None
    if listed:
        return "folder" if listed(name) else None
    signers: list[str] = []
    for signature in (file.signature for file in files if file.signature):
        if not any(alike(signature, signer) for signer in signers):
            signers.append(signature)
    if any(alike(name, signer) for signer in signers):
        return "folder"
    inner = [(folder_name(f.parts[depth + 1]), f.notebook) for f in files if f.parts[depth + 2 :]]
    if any(notebook and key(notebook.signature) == key(folder) for folder, notebook in inner):
        return None
    answers = {(folder, notebook.exercises) for folder, notebook in inner if notebook}
    if len(signers) > 2 or (is_alone and len({folder for folder, __ in answers}) > 1):
        return None
    is_repeated = len(answers) > len({ids for __, ids in answers})
    return "shared" if len(signers) > 1 or (is_repeated and not signers) else "folder"


def folder_name(part: str) -> str:
    return clean_name(re.sub(r"(?i)\.zip$", "", part))
