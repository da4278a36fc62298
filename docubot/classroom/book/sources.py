"""What Sphinx reads: a tidied copy of the notebooks, and a cover with the table of contents."""

import re
from pathlib import Path

from docubot import editions
from docubot.classroom.material import course_root, handout
from docubot.classroom.starters import make_solution
from docubot.editions import _
from docubot.editions.files import read_data, translated
from docubot.errors import ErrorDocuBot

# Each part, by the number of its last lesson.
PARTS = {
    "00": "",
    "06": _("Part 1 · El viatge d'anada i tornada"),
    "10": _("Part 2 · Una crida és una proposta"),
    "13": _("Part 3 · D'un pas a un agent"),
    "99": _("Part 4 · De l'aula a producció"),
}
# A lesson's closing link to the next one. The book has its own, which also visits the exercises.
NEXT_LESSON = re.compile(r"^\*\*[^*]+:\*\* \[.*\]\(\d\d_\w+\.ipynb\)\s*\Z", re.MULTILINE)
COVER = Path(__file__).with_name("templates") / "cover.md"
GUIDE = Path("docs/guia-docent.md")


def needs_running(name: Path, language: str) -> bool:
    """The stored outputs are in Catalan, and an unsolved exercise has none."""
    has_outputs = name.suffix == ".ipynb" and name.parts[0] != "exercises"
    return has_outputs and language != editions.SOURCE


def is_for_instructors(names: list[Path]) -> bool:
    return any(name.parts[0] == "solutions" for name in names)


def write_sources(destination: Path, names: list[Path]) -> None:
    openings = {}
    for name in names:
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        if name.suffix == ".ipynb":
            openings[name] = _copy_notebook(name, destination / name)
        else:
            (destination / name).write_bytes(_edition(name))
    contents = [_toctree(caption, pages) for caption, pages in _sections(openings).items() if pages]
    if is_for_instructors(names):  # the guide's links lead out of the book
        guide = re.sub(r"\[([\w.]+)\]\(\w+\.md\S*?\)", r"`docs/\1`", _edition(GUIDE).decode())
        (destination / GUIDE.name).write_text(guide, "utf-8")
        contents.insert(-1, _toctree(_("Per al docent"), [Path(GUIDE.name)]))
    (destination / "index.md").write_text("\n".join([read_data(COVER), *contents]), "utf-8")


def _edition(name: Path) -> bytes:
    if name.parts[0] == "solutions" and editions.language() != editions.SOURCE:
        return translated(Path("exercises", name.name), make_solution(course_root() / name))
    return translated(name, handout(name))


def _copy_notebook(source: Path, target: Path) -> str:
    """Returns the notebook's opening cell, which holds its title."""
    import nbformat

    try:
        notebook = nbformat.reads(_edition(source).decode("utf-8-sig"), as_version=4)  # type: ignore[no-untyped-call]
        opening = notebook.cells[0]
    except (ValueError, LookupError, AttributeError, nbformat.ValidationError) as error:
        raise ErrorDocuBot(
            _("No puc llegir el quadern {source}: està malmès o buit.").format(source=source)
        ) from error
    # Saved widget state would make the page fetch its scripts from the network.
    notebook.metadata = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    for cell in notebook.cells:
        cell.source = NEXT_LESSON.sub("", cell.source)
    if source.parent.name == "solutions":
        opening.source = re.sub(r"^# \w+", _("# Solució"), opening.source)
    nbformat.write(notebook, target)  # type: ignore[no-untyped-call]
    return str(opening.source)


def _sections(openings: dict[Path, str]) -> dict[str, list[Path]]:
    """The pages in reading order: an exercise follows the lesson that its opening links to."""

    def position(page: Path) -> tuple[str, bool]:
        if page.parent.name == "notebooks":
            return page.name[:2], False
        lesson = re.search(r"\.\./notebooks/(\d\d)_", openings[page])
        return lesson[1] if lesson else max(PARTS), True

    solutions = [page for page in openings if page.parent.name == "solutions"]
    sections: dict[str, list[Path]] = {caption: [] for caption in PARTS.values()}
    for page in sorted((page for page in openings if page not in solutions), key=position):
        sections[PARTS[min(last for last in PARTS if position(page)[0] <= last)]].append(page)
    return dict([*sections.items(), (_("Solucions"), solutions)])


def _toctree(caption: str, pages: list[Path]) -> str:
    options = [":maxdepth: 1", *([f":caption: {caption}"] if caption else [])]
    entries = [page.with_suffix("").as_posix() for page in pages]
    return "\n".join(["```{toctree}", *options, "", *entries, "```", ""])
