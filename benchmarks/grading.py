"""`docubot grade` beside `pytest --nbval-lax`, on the same notebooks with the same workers.

    python benchmarks/grading.py    # 20 and 100 beside nbval, 1,000 alone, a regrade among 300
    python benchmarks/grading.py --beside 20 --alone --regrade 20    # a quick look

Both are timed as commands, start-up included; docubot confines, and writes its reports. The
notebooks are the right and wrong answers to every exercise, each made distinct, and every mark
is compared with the expected one.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import nbformat
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from answers import cases, notebook


def hand_in(folder: Path, count: int) -> dict[tuple[str, str], int]:
    """Writes the notebooks, the exercises in turn, and returns the points that each deserves."""
    # docubot shortens a student's sleeps and nbval does not, which would flatter the ratio.
    shuffled = [case for case in cases() if "sleep(" not in case.answer.code]
    random.Random(0).shuffle(shuffled)
    ids = sorted({case.exercise for case in shuffled})
    answers = {id: cycle([case for case in shuffled if case.exercise == id]) for id in ids}
    expected = {}
    for number, id in enumerate(islice(cycle(ids), count)):
        case, student = next(answers[id]), f"Alumne {number // len(ids):04}"
        node = notebook(case, student)
        for cell in node.cells:
            if cell.cell_type == "code":
                cell.source += f"\n# {number}"
        (folder / student).mkdir(parents=True, exist_ok=True)
        nbformat.write(node, folder / student / f"{id}.ipynb")
        expected[student, id] = case.points
    return expected


def timed(folder: Path, *arguments: str) -> tuple[float, float]:
    """The seconds that a Python command takes, and the peak megabytes of its first process."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("ANTHROPIC_")}
    environment["DOCUBOT_BACKEND"] = "simulador"
    peak, start = 0, time.perf_counter()
    with (folder / "log").open("wb") as log:
        process = psutil.Popen(
            [sys.executable, "-m", *arguments],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    seconds = time.perf_counter() - start
    if process.returncode not in (0, 1):  # pytest's 1: a wrong answer raises in some cell
        sys.exit((folder / "log").read_text("utf-8"))
    return seconds, peak / 2**20


def verify(folder: Path, expected: dict[tuple[str, str], int]) -> None:
    with (folder / "out/resultats.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    points = {(row["alumne"], row["exercici"]): int(row["punts"] or 0) for row in rows}
    keys = points.keys() | expected.keys()  # an untouched notebook may have no row
    if wrong := [key for key in keys if points.get(key, 0) != expected.get(key, 0)]:
        sys.exit(f"These marks are not the expected ones: {wrong}")


def regrade(count: int, workers: int) -> str:
    """The first run lacks one notebook, which then arrives late."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        expected = hand_in(folder / "in", count)
        student, id = max(expected, key=expected.__getitem__)
        late = folder / "in" / student / f"{id}.ipynb"
        command = ("docubot", "grade", "in", "--out=out", f"--processos={workers}")
        late.rename(folder / "late")
        first, _ = timed(folder, *command)
        (folder / "late").rename(late)
        second, _ = timed(folder, *command)
        verify(folder, expected)
        return f"| {count} | {first:.1f} | {second:.1f} | {first / second:.1f}x |"


def measure(count: int, workers: int, beside_nbval: bool) -> str:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        expected = hand_in(folder / "in", count)
        ours, peak = timed(folder, "docubot", "grade", "in", "--out=out", f"--processos={workers}")
        verify(folder, expected)
        line = f"| {count} | {ours:.1f} | {1000 * ours / count:.0f} | {peak:.0f} |"
        if not beside_nbval:
            return f"{line} | |"
        spread = [f"-n{workers}", "--dist=loadscope"] if workers > 1 else []
        nbval_alone = ["--nbval-lax", "--nbval-current-env", "-p", "no:docubot"]
        theirs, _ = timed(folder, "pytest", *nbval_alone, *spread, "in")
        return f"{line} {theirs:.1f} | {theirs / ours:.1f}x |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--beside", type=int, nargs="*", default=[20, 100], metavar="N")
    parser.add_argument("--alone", type=int, nargs="*", default=[1000], metavar="N")
    parser.add_argument("--regrade", type=int, nargs="*", default=[300], metavar="N")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    measure(1, 1, beside_nbval=False)  # fills the bytecode and file caches
    print("| notebooks | docubot, s | ms each | parent, MB | nbval, s | ratio |")
    print("| --- | --- | --- | --- | --- | --- |")
    for counts, beside_nbval in ((options.beside, True), (options.alone, False)):
        for count in counts:
            print(measure(count, options.workers, beside_nbval), flush=True)
    print("\n| notebooks | first run, s | one late notebook, s | ratio |")
    print("| --- | --- | --- | --- |")
    for count in options.regrade:
        print(regrade(count, options.workers), flush=True)


if __name__ == "__main__":
    main()
