"""What real models did with the lessons' own requests, as `scripts/record.py` stored it."""

import json
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from docubot.editions import language
from docubot.views.transcript import blocks_of

FOLDER = Path(__file__).with_name("recorded")  # LANGUAGE/MODEL.ndjson, one trial a line
SIMULATOR = "simulator"  # in place of a model's name


class Trial(BaseModel):
    """One question, put once, and all that followed."""

    lesson: str
    variant: str  # which of the things that the lesson compares
    question: str
    expected: str  # the tool that it calls for, if the lesson says
    verdict: str
    model: str
    server: str
    date: str
    requests: list[str]  # the fingerprint of each
    messages: list[dict[str, Any]]
    stop_reason: str
    tokens_in: int
    tokens_out: int


def files() -> list[Path]:
    """This language's recordings, the simulator's first."""
    found = (FOLDER / language()).glob("[!.]*.ndjson")
    return sorted(found, key=lambda path: (path.stem != SIMULATOR, path.name))


def read(path: Path) -> list[Trial]:
    return [Trial.model_validate_json(line) for line in path.read_bytes().splitlines()]


def by_model(lesson: str) -> dict[str, list[Trial]]:
    trials: dict[str, list[Trial]] = {}
    for path in files():
        for trial in read(path):
            if trial.lesson == lesson:
                trials.setdefault(trial.model, []).append(trial)
    return trials


def of_real_models(lesson: str) -> dict[str, list[Trial]]:
    return {model: trials for model, trials in by_model(lesson).items() if model != SIMULATOR}


def fingerprint(request: dict[str, Any]) -> str:
    """Of the prompt, tools, questions, calls and results. The model's name and limits may vary."""
    parts = [request.get(field) for field in ("system", "tools", "tool_choice")]
    for message in request["messages"]:
        if message["role"] == "user":
            parts.append(message["content"])
        else:
            parts += [block["input"] for block in blocks_of(message) if "input" in block]
    return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]
