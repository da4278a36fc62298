"""A first `start.py ask` in a new clone, beside venv and `pip install .`, both with no cache.

It measures what is committed, and takes about two minutes.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ASK = ["ask", "com va Atlas?"]
WAYS = {
    "start.py": [[sys.executable, "start.py", *ASK]],
    "venv and pip": [
        [sys.executable, "-m", "venv", ".venv"],
        [".venv/bin/python", "-m", "pip", "install", "--constraint=requirements.txt", "."],
        [".venv/bin/docubot", *ASK],
    ],
}


def first_answer(commands):
    with tempfile.TemporaryDirectory() as clone:
        tree = subprocess.check_output(["git", "archive", "HEAD"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=tree, cwd=clone, check=True)
        began = time.perf_counter()
        for command in commands:
            subprocess.run(command, cwd=clone, capture_output=True, check=True)
        return time.perf_counter() - began


if __name__ == "__main__":
    os.environ |= {"PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1", "DOCUBOT_BACKEND": "simulador"}
    seconds = {way: first_answer(commands) for way, commands in WAYS.items()}
    for way, taken in seconds.items():
        print(f"{way:13} {taken:5.1f} s {taken / seconds['start.py']:4.1f}x")
