"""Class lists: Moodle's worksheets and participants, Canvas's gradebook, or a typed one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from docubot.classroom.grading.files import SPREADSHEETS, TABLES, File, read_file
from docubot.classroom.grading.layouts import senders
from docubot.classroom.grading.names import key, within, words
from docubot.classroom.grading.notebook import clean_name
from docubot.classroom.grading.sheets import as_text, read_grids
from docubot.classroom.grading.tables import (
    MAX_TEXT,
    Table,
    as_csv,
    decoded,
    find_header,
    read_table,
)
from docubot.editions import _
from docubot.errors import ErrorDocuBot

# The titles of columns, in English, Catalan and Spanish.
FULL_NAME: tuple[str, ...] = (
    "Full name",
    "Nom complet",
    "Nombre completo",
    "Nom i cognoms",
    "Nombre y apellidos",
)
FULL_NAME += ("Student", "Alumne", "Alumno", "Estudiant", "Estudiante")
GIVEN_NAME = ("First name", "Given name", "Name", "Nom", "Nombre")
SURNAME = re.compile(r"(primer|segon|segundo|\d\w*)?(cognom|apellido|(sur|last|family)name)s?\d?")
EMAIL: tuple[str, ...] = (
    "Email address",
    "Email",
    "Adreça electrònica",
    "Correu",
    "Dirección de correo",
    "Correo",
)
EMAIL += ("Correu electrònic", "Correo electrónico")
IDS = ("ID", "SIS User ID", "SIS Login ID", "ID number", "Número ID", "Número de ID", "Username")
GROUP = ("Group", "Grup", "Grupo")
GROUPS = ("Groups", "Grups", "Grupos")
PARTICIPANT = ("Identifier", "Identificador")
STATUS = ("Status", "Estat", "Estado")
MAXIMUM = ("Maximum grade", "Qualificació màxima", "Calificación máxima")

OWN_LIST = re.compile(r"(alumnes|students|alumnos)\.\w+", re.IGNORECASE)
HEADING = re.compile(r"\b(nom(bre)?|name|alumn\w+|e?studi?[ae]nt\w*|l?list\w?|class?e?|grupo?)s?\b")
TEST_STUDENT = ("teststudent", "estudiantdeprova", "estudiantedeprueba")  # Canvas's
LATE = re.compile(r"\b(late|tard|tarde|retard|retraso|después)\b")
ADDRESS = re.compile(r"[^\s,;<>()\"]+@[^\s,;<>()\"]+")


@dataclass(eq=False)
class Person:
    name: str
    email: str = ""
    ids: list[str] = field(default_factory=list)  # that last all term, unlike the next
    participants: list[str] = field(default_factory=list)  # Moodle's, one for each assignment
    anonymous: bool = False
    signs: str = ""  # their usual ALUMNE, when there is no list to go by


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


def class_lists(path: Path, files: list[File], chosen: str, notices: list[str]) -> list[ClassList]:
    """The instructor's own list, if any, and then the platforms' exports."""
    sent = senders(files, None)
    students = {s for f, s in sent.items() if s.kind != "loose" and (s.id or f.notebook)}
    others = [file for file in files if file.problem and sent[file] not in students]
    own = [_chosen(Path(chosen))] if chosen else [f for f in others if OWN_LIST.fullmatch(f.path)]
    if own[1:]:
        problem = _("Hi ha més d'una llista teva: {names}. Deixa'n una.")
        raise ErrorDocuBot(problem.format(names=", ".join(file.path for file in own)))
    found = [replace(class_list(file), is_own=True) for file in own]
    for file in (file for file in others if not own or file.text != own[0].text):
        is_table = file.path.lower().endswith(TABLES)
        if is_table and not file.path.lower().endswith(SPREADSHEETS):
            decoded(file.text, file.path)  # or else its titles could not be recognised
        if _is_export(file):
            found.append(class_list(file))
        elif is_table or OWN_LIST.fullmatch(file.parts[-1]):
            notice = _("No faig servir `{path}`. Si és la llista, indica-la amb `--alumnes`.")
            notices.append(notice.format(path=file.path))
    ids = {sender: {sender.id, sender.name} - {""} for sender in sent.values()}
    for file in map(read_file, sorted(path.parent.glob("*.csv")) if path.is_file() else []):
        entries = class_list(file).entries if _is_export(file) else []
        known = {id for e in entries for id in (e.participant, *e.person.ids, *e.groups)}
        is_ours = 2 * sum(bool(known & each) for each in ids.values()) > len(ids)
        if is_ours and not (own and file.text == own[0].text):
            found.append(class_list(file))  # beside the zip, and not some other course's
    return found


def _chosen(path: Path) -> File:
    try:
        with path.open("rb") as stream:
            return File((path.name,), text=stream.read(MAX_TEXT + 1))
    except OSError as error:
        problem = _("No puc llegir {path}: {error}.")
        raise ErrorDocuBot(problem.format(path=path, error=error.strerror)) from None


def class_list(file: File) -> ClassList:
    """Read whole, or refused."""
    text = decoded(_as_text(file), file.path)
    if table := read_table(text, file.path, _names_people):
        entries = [_entry(table, line) for line in table.rows]
        if is_canvas(table):  # below its header come rows of settings, and last a test student
            entries = [
                e for e in entries if e.person.ids and key(e.person.name) not in TEST_STUDENT
            ]
        _refuse_half_names(file, table, entries)
    else:
        lines = enumerate(text.splitlines(), 1)
        entries = [_typed(file, n, line) for n, line in lines if line.strip(" \t,;")]
    for entry in (entry for entry in entries if not words(entry.person.name)):
        raise _unclear(file, entry.line)
    if not entries:
        raise ErrorDocuBot(_("No trobo cap alumne a la llista {path}.").format(path=file.path))
    if not table:
        _refuse_heading(file, entries)
    if not _is_export(file):
        _refuse_caption(file, entries)
    return ClassList(file, table or Table([], {}), entries)


def _as_text(file: File) -> bytes:
    if not file.path.lower().endswith(SPREADSHEETS) or len(file.text) > MAX_TEXT:
        return file.text
    grids = [grid for grid in read_grids(file.text, file.path)[0].values() if grid]
    if grids[1:]:
        raise ErrorDocuBot(_("La llista {path} ha de tenir un sol full.").format(path=file.path))
    return as_csv([[as_text(cell) for cell in row] for grid in grids for row in grid])


def _refuse_half_names(file: File, table: Table, entries: list[Entry]) -> None:
    """Names of one word, beside a column that may hold the surnames."""
    known = {table.column(title) for title in (*FULL_NAME, *GIVEN_NAME, *EMAIL, *IDS, *GROUP)}
    has_others = any(title and n not in known for n, title in enumerate(table.header))
    if has_others and table.column(*FULL_NAME) is None and not _surnames(table):
        for entry in (entry for entry in entries if len(words(entry.person.name)) == 1):
            raise _unclear(file, entry.line)


def _refuse_heading(file: File, entries: list[Entry]) -> None:
    """A first line that reads like a title, or that lacks what every other line has."""
    shapes = [(bool(e.person.email), len(words(e.person.name)) > 1) for e in entries]
    is_odd = len(set(shapes[1:])) == 1 and shapes[0] < shapes[1]
    if is_odd or HEADING.search(" ".join(words(entries[0].person.name))):
        raise _unclear(file, entries[0].line)


def _refuse_caption(file: File, entries: list[Entry]) -> None:
    """The only line with a number, at either end, is a title or a total."""
    numbered = [e for e in entries if any(map(str.isdecimal, words(e.person.name)))]
    if entries[1:] and numbered in (entries[:1], entries[-1:]):
        raise _unclear(file, numbered[0].line)


def _unclear(file: File, line: int) -> ErrorDocuBot:
    problem = _(
        "{path}, línia {line}: no sé quin és el nom. Escriu un nom per línia, o posa a dalt els "
        "títols de les columnes: Nom, Cognoms, Correu."
    )
    return ErrorDocuBot(problem.format(path=file.path, line=line))


def _surnames(table: Table) -> list[int]:
    return [n for n, title in enumerate(table.header) if SURNAME.fullmatch(key(title))]


def is_worksheet(table: Table) -> bool:
    return None not in (table.column(*PARTICIPANT), table.column(*MAXIMUM))


def is_canvas(table: Table) -> bool:
    return None not in (table.column("ID"), table.column("Section"))


def _is_export(file: File) -> bool:
    """Whether a platform made it. Any other table could be a student's."""

    def fits(table: Table) -> bool:
        has_names = None not in (table.column(*GIVEN_NAME), table.column(*EMAIL))
        return is_worksheet(table) or is_canvas(table) or (has_names and bool(_surnames(table)))

    is_text = not file.path.lower().endswith(SPREADSHEETS)
    return is_text and find_header(file.text[:20_000].decode(errors="replace"), fits) is not None


def _names_people(table: Table) -> bool:
    return is_worksheet(table) or table.column(*FULL_NAME, *GIVEN_NAME) is not None


def _entry(table: Table, line: int) -> Entry:
    def cell(*titles: str) -> str:
        column = table.column(*titles)
        return "" if column is None else table.rows[line][column].strip()

    surnames = [table.rows[line][column] for column in _surnames(table)]
    name = cell(*FULL_NAME) or cell(*GIVEN_NAME)
    if not within(" ".join(surnames), name) or not cell(*FULL_NAME):
        name = " ".join([name, *surnames])
    name = clean_name(name)
    participant = re.sub(r"\D", "", cell(*PARTICIPANT)) if is_worksheet(table) else ""
    person = Person(name, cell(*EMAIL), list(dict.fromkeys(filter(None, map(cell, IDS)))))
    if participant and table.column(*FULL_NAME) is None:
        person = Person(f"Participant {participant}", anonymous=True)
    groups = [group for group in (cell(*GROUP), *cell(*GROUPS).split(",")) if group]
    return Entry(line, person, participant, groups, bool(LATE.search(cell(*STATUS))))


def _typed(file: File, number: int, line: str) -> Entry:
    email = ADDRESS.search(line)
    name = ADDRESS.sub("", line).strip(' \t,;<>"').removesuffix("()")
    if re.search("[;\t\0]|,.*,", name):
        raise _unclear(file, number)
    return Entry(number, Person(clean_name(name), email[0] if email else ""))
