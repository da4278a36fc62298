"""Hatch's hooks: a wheel's exercises come from solutions/, and its version from its content."""

import hashlib
import json
import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parents[1]


def masters() -> list[Path]:
    """Only the course's own files: any other notebook lying there may hold answers."""
    patterns = [
        "notebooks/[0-9][0-9]_*.ipynb",
        "notebooks/img/[!.]*.*",
        "notebooks/sales/*.py",
        "notebooks/sales/*.html",
        "solutions/[0-9][0-9]_*.ipynb",
    ]
    return [path for pattern in patterns for path in ROOT.glob(pattern) if "-Copy" not in path.stem]


def version(release: str) -> str:
    """pip skips a wheel whose version it already has, so a new exercise must change it."""
    code = [path for path in ROOT.glob("docubot/**/[!.]*.*") if path.suffix != ".pyc"]
    digest = hashlib.sha256()
    for path in filter(Path.is_file, sorted([ROOT / "pyproject.toml", *code, *masters()])):
        digest.update(path.relative_to(ROOT).as_posix().encode() + path.read_bytes())
    return f"{release}+c{digest.hexdigest()[:8]}"


class FreshExercises(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        if version == "editable":
            return
        make_starter = runpy.run_path(str(ROOT / "docubot/classroom/starters.py"))["make_starter"]
        for master in masters():
            name = master.relative_to(ROOT).as_posix().replace("solutions/", "exercises/")
            try:
                if master.parent.name == "solutions":
                    starter, master = make_starter(master), Path(self.scratch.name, master.name)
                    master.write_bytes(starter)
                elif master.suffix == ".ipynb":
                    json.loads(master.read_bytes())["cells"]
            except (ValueError, LookupError, TypeError) as error:
                advice = "Arregla'l, o torna a baixar el curs."
                raise SystemExit(
                    f"No puc repartir {master}: està malmès ({error}). {advice}"
                ) from None
            build_data["force_include"][str(master)] = f"docubot/course/{name}"

    def finalize(self, *_: Any) -> None:
        self.scratch.cleanup()
