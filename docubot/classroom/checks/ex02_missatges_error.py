"""Exercise 02: an error message that a model can act on, whatever its wording."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from docubot.classroom.checks import Student, cases, check, shown
from docubot.editions import _

TITLE = _("Un error que ajuda")
NAMES = ("missatge_error", "CONCLUSIO")
FREE_TEXT = ("missatge_error(nom, disponibles)", "missatge_error(nom, [])", "CONCLUSIO")

MANY = 60
FROM_THE_COURSE = ("Safir", "Atlas", "Boreal", "Cierzo", "Migjorn", "Xaloc")
SOUGHT, OFFERED = "\ue000", "\ue001"  # private characters, which stand for the names
INTERNALS = re.compile(
    r"""
    (?i:traceback) | \bFile\ " | \bline\ \d+,                   # a trace
    | \w(Error|Exception)\b | \bException\b | ErrorEina         # an exception
    | \b([A-Z][a-z]+){3,}\b                                     # a class, like ProjecteNoTrobat
    | \w\.(py|ipynb|db|sql|json|csv|log|env)\b                  # a file
    | (?<![\w/])/\w+/ | \b[A-Z]:\\ | \bdocubot[/.]\w            # a path
    | \bSELECT\b | (?i:\bselect\s+(\*|nom\b) | \bfrom\s+projectes\b | \bwhere\s+\w+\s*= | \bsql)
    """,
    re.VERBOSE,
)
EMPTY_SLOT = re.compile(r":\s*([.?]|$)|\[\]|\(\)|\{\}|\bNone\b(?! \w)")
RUN_TOGETHER = re.compile(f"{OFFERED} *{OFFERED}")
WORD = re.compile(r"[^\W\d_]+")


@dataclass
class Message:
    available: list[str]
    text: str
    frame: str  # the text, with SOUGHT and OFFERED in place of the names

    def clauses(self) -> set[tuple[str, ...]]:
        """The student's own words, from one punctuation mark to the next."""
        pieces = re.split(r"[.,:;!?()\n—]", self.frame.casefold())
        return {words for piece in pieces if (words := tuple(WORD.findall(piece)))}

    def lists_one_more(self) -> bool:
        """Whether the list goes on, as it went between two projects, with some other name."""
        before, separator, *__, after = self.frame.split(OFFERED)
        if not re.search(r"[,•*-]", separator):
            return False  # a sentence could follow in the same way
        gap = re.escape(separator)
        first = re.search(rf"({SOUGHT}|: \W?[A-Z][a-z]+){gap}$", before)
        last = re.match(rf"{gap}({SOUGHT}(?! \w)|[A-Z][a-z])", after)
        return bool(first or last)


def message(student: Student, name: str, available: list[str]) -> Message:
    text = student.call("missatge_error", name, list(available))
    student.judge(isinstance(text, str), _("Ha de retornar el text, amb `return`."))
    # A model reads what `json.dumps` has escaped.
    text = re.sub(r"\\u([0-9a-f]{4})", lambda code: chr(int(code[1], 16)), text)
    frame = masked(text.replace("\\n", "\n"), name, SOUGHT)
    for project in available:
        frame = masked(frame, project, OFFERED)
    return Message(available, text, frame)


def masked(text: str, name: str, sign: str) -> str:
    """Nubelia finds a project in either case, so a message may change it."""
    for spelling in (name, name.lower(), name.upper(), name.title(), name.capitalize()):
        text = text.replace(spelling, sign)
    return text


def situation(student: Student, count: int, mistyped: bool = False) -> tuple[str, list[str]]:
    """A name that is not there, and `count` that are. Some have spaces and accents."""
    random = student.random
    name, *available = cases.names(random, count + 1)
    if mistyped:
        name = available[-1][:-1] + "y"
    else:
        name += f" de la Vall d'Àger {random.randint(2020, 2040)}"
    available[:1] = [f"{project} del Món" for project in available[:1]]
    return name, cases.shuffled(random, available)


def messages(student: Student) -> Iterator[Message]:
    """The last is for a user with no projects."""
    for count in (student.random.randint(4, 9), 1):
        yield message(student, *situation(student, count, mistyped=True))
    for count in (1, 2, 3, 0):
        yield message(student, *situation(student, count))


def mentions(text: str, name: str) -> bool:
    return name.casefold() in text.casefold()


@check(2, _("Diu què ha fallat"))
def test_says_what_failed(student: Student) -> None:
    for sent in messages(student):
        student.show(FREE_TEXT[0] if sent.available else FREE_TEXT[1], sent.text)
        student.judge(
            SOUGHT in sent.frame,
            _("No diu quin projecte s'ha buscat: el model no sabrà què ha de corregir."),
        )
        words = set(WORD.findall(sent.frame.casefold()))
        student.judge(len(words) >= 2, _("Els noms sols no expliquen res: digues què ha passat."))


@check(3, _("Diu quins projectes hi ha"))
def test_offers_the_alternatives(student: Student) -> None:
    earlier = list(FROM_THE_COURSE)
    for sent in messages(student):
        require_offered(student, sent, earlier)
        earlier += sent.available[:1]
    require_offered(student, message(student, *situation(student, MANY)), earlier)


def require_offered(student: Student, sent: Message, others: list[str]) -> None:
    invented = [other for other in others if mentions(sent.frame, other)]
    student.judge(
        not invented,
        _(
            "Hi surt {invented}, que no és als paràmetres: cada usuari té els seus projectes."
        ).format(invented=shown(invented)),
    )
    missing = [project for project in sent.available if not mentions(sent.text, project)]
    student.judge(
        not missing,
        _("Hi falta {missing}: sense les alternatives, el model no té res a proposar.").format(
            missing=shown(missing)
        ),
    )
    student.judge(
        not RUN_TOGETHER.search(sent.frame),
        _("No es veu on acaba cada nom, perquè un nom pot tenir espais. Separa'ls amb comes."),
    )
    student.judge(
        sent.frame.count(OFFERED) < 3 or not sent.lists_one_more(),
        _("La llista duu un nom de més, que no és a `disponibles`."),
    )


@check(3, _("Té sentit si l'usuari no té cap projecte"))
def test_no_projects(student: Student) -> None:
    *usual, empty = messages(student)
    own = empty.clauses().difference(*(sent.clauses() for sent in usual))
    student.judge(
        own and not EMPTY_SLOT.search(empty.frame),
        _(
            "El model no en pot deduir que l'usuari no té cap projecte. Aquest cas necessita una "
            "frase pròpia, sense cap llista buida."
        ),
    )


@check(1, _("Informa sense ensenyar res d'intern"))
def test_no_internals(student: Student) -> None:
    for sent in messages(student):
        student.judge(
            not INTERNALS.search(sent.frame),
            _(
                "Conté detalls interns (una excepció, una ruta o SQL), i el model els pot repetir "
                "a l'usuari."
            ),
        )
        informs = SOUGHT in sent.frame or not sent.available
        student.judge(informs, _("No ensenya res d'intern, però tampoc no informa."))


@check(1, _("Has escrit la conclusió (la llegirà qui et corregeixi)"))
def test_conclusion(student: Student) -> None:
    student.text("CONCLUSIO")
