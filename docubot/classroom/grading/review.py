"""What a person should look at before signing the marks. None of it changes a mark."""

from collections.abc import Iterator
from dataclasses import replace

from docubot.classroom.catalog import find
from docubot.classroom.grading.gradebook import Gradebook
from docubot.classroom.grading.marks import Student
from docubot.classroom.grading.memory import CHANGES, digest
from docubot.classroom.grading.names import words
from docubot.classroom.grading.similarity import same_answers
from docubot.classroom.grading.tables import number, shown
from docubot.editions import _


def review(book: Gradebook) -> None:
    book.notices += _notices(book)
    for student in book.students:
        student.doubts += dict.fromkeys(_files(student, book))
        work = [
            f"{id} {file.digest}" for file in student.files for id in sorted(book.started(file))
        ]
        work += [f"nota {id}" for id in book.counted]
        changes = (*_falls(student), *_diluted(student, book), *_newer_work(student, work, book))
        for label, change in changes:
            book.changes[label] = change
            if not book.memory.text(CHANGES, label, "seen"):
                student.doubts.append(change)
        paths = [file.path for file in student.files] or student.record.files
        student.record = replace(student.record, email=student.person.email, files=paths, work=work)
        book.memory.records[student.name] = student.record
    book.memory.counted = book.counted
    for id in book.shown:
        book.same_answers += [(id, same) for same in same_answers(book.students, find(id))]


def _notices(book: Gradebook) -> Iterator[str]:
    if count := len(list(book.asked())):
        yield _(
            "Dubtes oberts: {count}. Les notes que en depenen són provisionals fins que responguis "
            "al full «Preguntes» de `notes.xlsx`."
        ).format(count=count)
    senders = [{book.who.senders[file] for file in student.files} for student in book.students]
    is_joined = any(len({s.user or s.place for s in sent}) > 1 for sent in senders)
    if is_joined and not book.who.roster.is_closed:
        yield _(
            "He ajuntat baixades diferents només pel nom: si dos alumnes es diuen igual, "
            "poden compartir fila. Afegeix la llista de la classe per distingir-los."
        )
    for id in sorted(book.starters.keys() - book.counted):
        yield _(
            "L'exercici {id} (començat per {started} de {size}) no compta per a la nota. Ho pots "
            "canviar al full «Exercicis»."
        ).format(id=id, started=book.starters[id], size=len(book.students))


def _files(student: Student, book: Gradebook) -> Iterator[str]:
    person = student.person
    for file in student.files:
        marks = [student.marks[id] for id in book.stands_for(file)]
        if file.lacking or any(not m.is_decided and m.points != m.exercise.maximum for m in marks):
            doubt = _("No he pogut corregir `{path}`: {problem}.")
            yield doubt.format(path=file.path, problem=file.problem)
        signed = set(words(file.signature))
        is_login = " " not in person.name and not person.name.istitle()
        is_own = signed & {*words(person.name), *words(person.signs if is_login else "")}
        if signed and not (is_own or person.anonymous) and len(book.who.owners[file]) == 1:
            doubt = _("A `{path}`, `ALUMNE` diu un altre nom: «{signature}».")
            yield doubt.format(path=file.path, signature=file.signature)
        for id, verdict in book.verdicts[file].items():
            for doubt in verdict.doubts:
                yield _("Exercici {id}. {doubt}").format(id=id, doubt=doubt)


def _falls(student: Student) -> Iterator[tuple[str, str]]:
    for id, mark in student.marks.items():
        best = max(student.record.shown.get(f"={id}") or [0])
        if not mark.is_decided and (now := mark.points or 0) < best:
            change = _("L'exercici {id} tenia un {before}, i ara un {now}.")
            label = f"{student.name} · {id} · {best:g} → {now:g}"
            yield label, change.format(id=id, before=shown(best), now=shown(now))


def _diluted(student: Student, book: Gradebook) -> Iterator[tuple[str, str]]:
    """A grade that is lower only because other exercises count now."""
    record = student.record
    earlier = [id for id in record.counted if id in student.marks]
    before, now = student.score(earlier), student.score(book.counted)
    record.counted = book.counted
    if before is None or now is None or now >= before or "grade" in student.typed:
        return
    label = f"{student.name} · {' '.join(book.counted)} · {number(before)} → {number(now)}"
    if not book.memory.text(CHANGES, label, "seen"):
        record.counted = earlier
    change = _("Tindria un {before} amb els exercicis que comptaven ({ids}), i ara té un {now}.")
    yield label, change.format(before=shown(before), ids=" ".join(earlier), now=shown(now))


def _newer_work(student: Student, work: list[str], book: Gradebook) -> Iterator[tuple[str, str]]:
    """What has come since a mark was typed, which that mark hides."""
    record, before = student.record, student.record.seen
    record.seen = {}
    for column in sorted(student.typed.keys() & {"grade", *student.marks}):
        typed = f"{column}={student.typed[column]}"
        seen = record.seen[typed] = before.get(typed, work if record.work is None else record.work)
        watched = ("nota", *book.counted) if column == "grade" else column
        if not (new := [item for item in work if item.startswith(watched) and item not in seen]):
            continue
        if column == "grade":
            change = _(
                "Després de la teva nota hi ha hagut feina nova. Sense, tindria un {points}."
            )
            points = student.score(book.counted)
        else:
            change = _(
                "Després dels teus punts del {id} hi ha feina nova. Sense, tindria un {points}."
            )
            points = student.marks[column].computed
        label = f"{student.name} · #{digest(ascii((typed, new)).encode())[:8]}"
        if column in student.marks:
            student.marks[column].is_overtaken = not book.memory.text(CHANGES, label, "seen")
        yield label, change.format(id=column, points=shown(points) or "?")
