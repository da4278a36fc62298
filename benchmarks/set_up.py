"""A first start, in a new clone and with no cache, beside commit 7aa6690 in the same run.

    python benchmarks/set_up.py [RUNS]

It measures what is committed, and takes about three minutes a run.
"""

import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PEER = "7aa6690"
WALKTHROUGH = runpy.run_path(str(ROOT / "scripts/walkthrough.py"))


def ask(clone):
    return WALKTHROUGH["start"](clone, "ask", "com va Atlas?")


def jupyterlab(clone):
    """Until it has answered a request and stopped."""
    WALKTHROUGH["open_lab"](clone)
    return (clone / "lab.log").read_text("utf-8", "replace")


def first_start(commit, action):
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch)
        tree = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=tree, cwd=clone, check=True)
        began = time.perf_counter()
        said = action(clone)
        seconds = time.perf_counter() - began
        size = sum(path.lstat().st_size for path in clone.glob(".venv/**/*"))
    return seconds, size / 1e6, len(said.splitlines())


if __name__ == "__main__":
    os.environ |= {"PIP_NO_CACHE_DIR": "1", "UV_NO_CACHE": "1", "DOCUBOT_BACKEND": "simulador"}
    runs = int(sys.argv[1]) if sys.argv[1:] else 1
    for action in (ask, jupyterlab):
        pairs = [[first_start(commit, action) for commit in ("HEAD", PEER)] for _ in range(runs)]
        ours, peer = (
            [statistics.median(figures) for figures in zip(*side, strict=True)]
            for side in zip(*pairs, strict=True)
        )
        for name, figures in [("HEAD", ours), (PEER, peer)]:
            print(
                f"{action.__name__:11}{name:8}",
                "{:5.1f} s {:4.0f} MB {:4.0f} lines".format(*figures),
            )
        print(f"{action.__name__:11}{peer[0] / ours[0]:.1f} times sooner", flush=True)
