"""The three-language book, beside the same command in another checkout.

    git worktree add ../before COMMIT
    python benchmarks/book.py ../before

Each is timed as a command, in its own environment. With no checkout, only this one is.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def build(checkout: Path) -> tuple[float, int]:
    """The seconds that it takes, and the pages that it makes."""
    book = [sys.executable, checkout.resolve() / "start.py", "book"]
    subprocess.run([*book, "--help"], capture_output=True, check=True)  # installs what it needs
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        subprocess.run([*book, "--out", out, "--llengua", "ca", "en", "es"], cwd=out, check=True)
        return time.perf_counter() - start, len(list(Path(out).rglob("*.html")))


def main() -> None:
    results = {checkout: build(checkout) for checkout in [ROOT, *map(Path, sys.argv[1:])]}
    print("| checkout | pages | seconds | ratio |\n| --- | --- | --- | --- |")
    for checkout, (seconds, pages) in results.items():
        print(f"| {checkout.name} | {pages} | {seconds:.1f} | {seconds / results[ROOT][0]:.1f}x |")


if __name__ == "__main__":
    main()
