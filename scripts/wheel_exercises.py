"""A Hatch hook: the wheel's exercises come from solutions/, never from someone's solved copies."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FreshExercises(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        if version == "editable":
            return
        starters = runpy.run_path(str(Path(self.root, "docubot/classroom/starters.py")))
        for solution in Path(self.root, "solutions").glob("[0-9][0-9]_*.ipynb"):
            if "-Copy" not in solution.stem:
                starter = Path(self.scratch.name, solution.name)
                starter.write_bytes(starters["make_starter"](solution))
                target = f"docubot/course/exercises/{solution.name}"
                build_data["force_include"][str(starter)] = target

    def finalize(self, *_: Any) -> None:
        self.scratch.cleanup()
