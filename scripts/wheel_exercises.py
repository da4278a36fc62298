"""Hatch's hooks: a wheel's exercises come from solutions/, and its version from its content."""

import hashlib
import json
import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parents[1]


def version(release: str) -> str:
    """pip skips a wheel whose version it already has, so a new exercise must change it."""
    digest = hashlib.sha256()
    for folder in ("docubot", "notebooks", "solutions"):
        for path in sorted((ROOT / folder).rglob("*")):
            name = path.relative_to(ROOT)
            if path.is_file() and not any(part.startswith((".", "__py")) for part in name.parts):
                digest.update(name.as_posix().encode() + path.read_bytes())
    return f"{release}+c{digest.hexdigest()[:8]}"


class FreshExercises(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        if version == "editable":
            return
        for lesson in ROOT.glob("notebooks/*.ipynb"):
            try:
                json.loads(lesson.read_bytes())["cells"]
            except (ValueError, LookupError, TypeError):
                raise SystemExit(f"El quadern {lesson} està malmès: no el reparteixo.") from None
        starters = runpy.run_path(str(ROOT / "docubot/classroom/starters.py"))
        for solution in ROOT.glob("solutions/[0-9][0-9]_*.ipynb"):
            if "-Copy" not in solution.stem:
                starter = Path(self.scratch.name, solution.name)
                starter.write_bytes(starters["make_starter"](solution))
                target = f"docubot/course/exercises/{solution.name}"
                build_data["force_include"][str(starter)] = target

    def finalize(self, *_: Any) -> None:
        self.scratch.cleanup()
