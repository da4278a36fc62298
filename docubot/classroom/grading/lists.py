"""Class lists: Moodle's worksheets and participants, Canvas's gradebook, or a typed one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from docubot.classroom.grading.files import File, read_file
from docubot.classroom.grading.layouts import senders
from docubot.classroom.grading.names import words
from docubot.classroom.grading.notebook import clean_name
from docubot.classroom.grading.tables import MAX_TEXT, Table, decoded, find_header, read_table
from docubot.editions import _
from docubot.errors import ErrorDocuBot

# The titles of columns, in English, Catalan and Spanish.
FULL_NAME = ("Full name", "Nom complet", "Nombre completo", "Nom i cognoms", "Student", "Alumne")
GIVEN_NAME = ("First name", "Name", "Nom", "Nombre")
SURNAME = ("Last name", "Surname", "Cognoms", "Cognom", "Apellido(s)", "Apellidos")
EMAIL = ("Email address", "Email", "Adreça electrònica", "Correu", "Dirección de correo")
IDS = ("ID", "SIS User ID", "SIS Login ID", "ID number", "Número ID", "Número de ID", "Username")
GROUP = ("Group", "Grup", "Grupo")
GROUPS = ("Groups", "Grups", "Grupos")
PARTICIPANT = ("Identifier", "Identificador")
STATUS = ("Status", "Estat", "Estado")
MAXIMUM = ("Maximum grade", "Qualificació màxima", "Calificación máxima")

OWN_LIST = ("alumnes.txt", "alumnes.csv")
LATE = re.compile(r"\b(late|tard|tarde|retard|retraso|después)\b")
ADDRESS = re.compile(r"[^\s,;<>()\"]+@[^\s,;<>()\"]+")


@dataclass(eq=False)
class Person:
    name: str
    email: str = ""
    ids: list[str] = field(default_factory=list)  # that last all term, unlike the next
    participants: list[str] = field(default_factory=list)  # Moodle's, one for each assignment
    anonymous: bool = False
    signs: str = ""  # their ALUMNE, when there is no list to go by


@dataclass
class Entry:
    """A row of a list. Once it is enrolled, `person` is the one that all the lists share."""

    line: int
    person: Person
    participant: str = ""
    groups: Sequence[str] = ()
    late: bool = False


@dataclass
class ClassList:
    file: File
    table: Table
    entries: list[Entry]
    is_own: bool = False  # then the others add ids to its people, but add nobody


def class_lists(path: Path, files: list[File], chosen: str) -> list[ClassList]:
    """The instructor's own list, if any, and then the platforms' exports."""
    sent = senders(files, lambda __: False)
    students = {s for f, s in sent.items() if s.kind != "loose" and (s.id or f.notebook)}
    tables = [file for file in files if file.text and sent[file] not in students]
    own = [file for file in tables if file.path in OWN_LIST]
    if chosen:
        try:
            with Path(chosen).open("rb") as stream:
                own = [File((Path(chosen).name,), text=stream.read(MAX_TEXT + 1))]
        except OSError as error:
            raise ErrorDocuBot(
                _("No puc llegir la llista {chosen}: {strerror}.").format(
                    chosen=chosen, strerror=error.strerror
                )
            ) from None
    exports = [class_list(file) for file in tables if _is_export(file)]
    ids = {sender.label: {sender.id, sender.name} - {""} for sender in sent.values()}
    for file in map(read_file, sorted(path.parent.glob("*.csv")) if path.is_file() else []):
        entries = class_list(file).entries if _is_export(file) else []
        known = {id for e in entries for id in (e.participant, *e.person.ids, *e.groups)}
        if 2 * sum(bool(known & each) for each in ids.values()) > len(ids):
            exports.append(class_list(file))  # beside the zip, and not some other course's
    exports = [found for found in exports if not own or found.file.text != own[0].text]
    return [replace(class_list(file), is_own=True) for file in own[:1]] + exports


def class_list(file: File) -> ClassList:
    text = decoded(file.text, file.path)
    if table := read_table(text, file.path, _names_people):
        entries = [_entry(table, line) for line in table.rows]
        if is_canvas(table):  # below its header come rows of settings, and last a test student
            entries = [e for e in entries if e.person.ids and e.person.name != "Student, Test"]
    else:
        entries = [_typed(file, n, line) for n, line in enumerate(text.splitlines(), 1)]
    if not (entries := [entry for entry in entries if words(entry.person.name)]):
        raise ErrorDocuBot(_("No trobo cap alumne a la llista {path}.").format(path=file.path))
    return ClassList(file, table or Table([], {}), entries)


def is_worksheet(table: Table) -> bool:
    return None not in (table.column(*PARTICIPANT), table.column(*MAXIMUM))


def is_canvas(table: Table) -> bool:
    return None not in (table.column("ID"), table.column("Section"))


def _is_export(file: File) -> bool:
    """Whether a platform made it. Any other table could be a student's."""

    def fits(table: Table) -> bool:
        columns = (table.column(*GIVEN_NAME), table.column(*SURNAME), table.column(*EMAIL))
        return is_worksheet(table) or is_canvas(table) or None not in columns

    return find_header(file.text[:20_000].decode(errors="replace"), fits) is not None


def _names_people(table: Table) -> bool:
    return is_worksheet(table) or table.column(*FULL_NAME, *GIVEN_NAME) is not None


def _entry(table: Table, line: int) -> Entry:
    def cell(*titles: str) -> str:
        column = table.column(*titles)
        return "" if column is None else table.rows[line][column].strip()

    name = clean_name(cell(*FULL_NAME) or f"{cell(*GIVEN_NAME)} {cell(*SURNAME)}")
    participant = re.sub(r"\D", "", cell(*PARTICIPANT)) if is_worksheet(table) else ""
    person = Person(name, cell(*EMAIL), list(dict.fromkeys(filter(None, map(cell, IDS)))))
    if participant and not name:
        person = Person(f"Participant {participant}", anonymous=True)
    groups = [group for group in (cell(*GROUP), *cell(*GROUPS).split(",")) if group]
    return Entry(line, person, participant, groups, bool(LATE.search(cell(*STATUS))))


def _typed(file: File, number: int, line: str) -> Entry:
    email = ADDRESS.search(line)
    name = ADDRESS.sub("", line).strip(' \t,;<>"').removesuffix("()")
    if re.search("[;\t\0]|,.*,", name):
        raise ErrorDocuBot(
            _(
                "{path}, línia {number}: no sé quin és el nom. Escriu un nom per línia, o posa a "
                "dalt els títols de les columnes: Nom, Cognoms, Correu."
            ).format(path=file.path, number=number)
        )
    return Entry(number, Person(clean_name(name), email[0] if email else ""))
