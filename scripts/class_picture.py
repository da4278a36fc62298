"""Remake docs/img/class.png: the class page, in English, for an invented class."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from answers import cases, notebook  # noqa: E402
from browsing import chromium  # noqa: E402

NAMES = ["Ada", "Ben", "Cleo", "Dev", "Eva", "Finn", "Gita", "Hugo", "Iris", "Jon"]
SURNAMES = ["Reed", "Hill", "Moss", "Rao", "Ruiz", "Dale", "Shah", "Vidal", "Park", "Berg"]


def hand_in(folder):
    chance = random.Random(3)
    for id in ("01", "02", "03"):
        right = [case for case in cases(id) if case.points == 10]
        wrong = [case for case in cases(id) if 2 < case.points < 10]
        weak = min(wrong, key=lambda case: case.points)
        answers = [weak, *chance.sample(wrong, 3), *chance.sample(right * 2, 6)]
        for given, surname, case in zip(NAMES, SURNAMES, answers, strict=True):
            path = folder / f"{given} {surname}" / f"{id}.ipynb"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(notebook(case, path.parent.name)), "utf-8")
    (folder / "Ben Hill/03.ipynb").unlink()


with tempfile.TemporaryDirectory() as name:
    handed, out = Path(name, "class"), Path(name, "out")
    hand_in(handed)
    grade = ["docubot", "grade", handed, "--out", out, "--language", "en"]
    subprocess.run([sys.executable, "-m", *grade], check=True)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 860, "height": 712})
        page.goto((out / "index.html").as_uri())
        page.screenshot(path=ROOT / "docs/img/class.png")
