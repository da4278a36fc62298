"""`docubot init`: a student's own copy of the lessons and exercises."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from docubot.classroom.material import cause, course_files, handout
from docubot.errors import ErrorDocuBot


def run(folder: Path) -> int:
    names = course_files()
    created, kept = 0, []
    try:
        for name in names:
            content, target = handout(name), folder / name
            if _create(target, content):
                created += 1
            elif not target.is_file() or target.read_bytes() != content:
                kept.append(name)
    except OSError as error:
        raise ErrorDocuBot(f"No puc copiar el curs a {folder}: {cause(error)}") from error

    print(f"Fitxers copiats a {folder}: {created} de {len(names)}.")
    if kept:
        print("Aquests ja hi eren, amb canvis, i no els he tocat:")
        print("\n".join(f"  {name}" for name in kept))
        print("Si vols l'original d'algun, canvia el nom del teu i repeteix l'ordre.")
    elif created < len(names):
        print("Els altres ja hi eren." if created else "Ja hi eren tots.")
    print(f"Per començar, executa això i obre {names[0]}:")
    print(" ", _command(sys.executable, "-m", "jupyterlab", folder))  # it may not be on PATH
    return 0


def _create(target: Path, content: bytes) -> bool:
    """Write a new file whole or not at all: half of one would later pass for the student's."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        file = target.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except BaseException:
        target.unlink()
        raise
    return True


def _command(*words: object) -> str:
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quote([str(word) for word in words])
