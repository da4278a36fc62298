"""Write exercises/ from solutions/, with the answers taken out: `make_exercises.py [ID...]`."""

import sys
from pathlib import Path

from docubot.classroom.catalog import exercises, find
from docubot.classroom.starters import make_starter

ROOT = Path(__file__).parents[1]

if __name__ == "__main__":
    for exercise in map(find, sys.argv[1:] or exercises()):
        name = f"{exercise.slug}.ipynb"
        (ROOT / "exercises" / name).write_bytes(make_starter(ROOT / "solutions" / name))
        print(f"exercises/{name}")
