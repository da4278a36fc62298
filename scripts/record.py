"""Record what the chosen model does with the lessons' own requests, for the lessons to show.

It records in the language of DOCUBOT_LLENGUA. Run it again to go on where it stopped.
"""

import argparse
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from datetime import date
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from anthropic import Anthropic, APIError
from anthropic.types import Message
from experiments import EXPERIMENTS, SHORT_REPLY, Case, Lesson, Outcome

from docubot import nubelia
from docubot.client import MODEL, crear_client, es_simulador, qui_respon
from docubot.editions import language
from docubot.editions.files import texts_for, translated
from docubot.errors import ErrorDocuBot
from docubot.preus import entrada_de
from docubot.views import recordings
from docubot.views.ask import says_yes
from docubot.views.listings import to_json
from docubot.views.recordings import SIMULATOR, Trial

ROOT = Path(__file__).resolve().parents[1]
Answerer = Callable[[dict[str, Any]], Message]


class Drifted(BaseException):
    """Not an `Exception`, which the lesson's own code might catch."""


def open_lesson(number: str) -> Lesson:
    """Runs this edition's lesson on the simulator, and returns its variables."""
    [path] = ROOT.glob(f"notebooks/{number}_*.ipynb")
    name = path.relative_to(ROOT)
    variables: dict[str, Any] = {"__name__": "__main__"}
    with (
        patch.dict(os.environ, DOCUBOT_BACKEND="simulador"),
        patch("docubot.crear_client", partial(crear_client, guio=[])),  # takes any model's name
        patch("docubot.views.mostrar_gravacio"),  # there may be none yet
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        nubelia.reiniciar()
        for cell in json.loads(translated(name, path.read_bytes()))["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), variables)
        nubelia.reiniciar()
    renamed = texts_for(name, language()).get(f"names in {name.as_posix()}", {})
    in_catalan = {old: variables[new] for old, new in renamed.items() if new in variables}
    return SimpleNamespace(**variables | in_catalan)


def play(lesson: Lesson, case: Case, answer: Answerer) -> dict[str, Any]:
    """Runs a case with `answer` behind the lesson's client. Returns what a trial keeps of it."""
    requests, replies = [], []

    def create(**request: Any) -> Message:
        given = {field: value for field, value in request.items() if value}  # `omit` is falsy
        requests.append(json.loads(to_json(given)))
        replies.append(answer(requests[-1]))
        return replies[-1]

    with (
        nubelia.dades_noves(),
        patch.object(lesson.client.messages, "create", create),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        case.run()
    last = replies[-1]
    messages = [*requests[-1]["messages"], json.loads(to_json(last.to_param()))]
    return {
        "verdict": case.judge(Outcome(messages, str(last.stop_reason))),
        "requests": [recordings.fingerprint(request) for request in requests],
        "messages": messages,
        "stop_reason": last.stop_reason,
        "tokens_in": sum(map(entrada_de, replies)),
        "tokens_out": sum(reply.usage.output_tokens for reply in replies),
    }


def still_holds(lesson: Lesson, case: Case, trial: Trial) -> bool:
    """Plays the recorded turns back: the lesson must send what it sent, and get that verdict."""
    turns = [message for message in trial.messages if message["role"] == "assistant"]
    turns = turns[-len(trial.requests) :]  # a lesson may write the first ones itself
    waiting = list(zip(trial.requests, turns, strict=True))

    def answer(request: dict[str, Any]) -> Message:
        if not waiting or waiting[0][0] != recordings.fingerprint(request):
            raise Drifted
        _, turn = waiting.pop(0)
        stop_reason = "tool_use" if waiting else trial.stop_reason
        usage = {"input_tokens": 0, "output_tokens": 0}
        return Message.construct(
            type="message", model=trial.model, stop_reason=stop_reason, usage=usage, **turn
        )

    with suppress(Drifted):
        return play(lesson, case, answer)["verdict"] == trial.verdict and not waiting
    return False


def trials_of(number: str, case: Case, trials: list[Trial]) -> list[Trial]:
    wanted = number, case.variant, case.question, case.expected
    return [t for t in trials if (t.lesson, t.variant, t.question, t.expected) == wanted]


def asker(client: Anthropic, max_tokens: int | None = None) -> Answerer:
    limit = {"max_tokens": max_tokens} if max_tokens else {}
    return lambda request: client.messages.create(**request | limit)


def simulated(lesson: Lesson, case: Case) -> str:
    return str(play(lesson, case, asker(crear_client(guio=[])))["verdict"])


def drift(numbers: list[str]) -> Iterator[str]:
    """Each way in which this language's recordings no longer tell what the lessons do."""
    recorded = {path.stem: recordings.read(path) for path in recordings.files()}
    for number in numbers:
        lesson = open_lesson(number)
        cases = list(EXPERIMENTS[number](lesson))
        for model, trials in recorded.items():
            unclaimed = sum(trial.lesson == number for trial in trials)
            if not unclaimed:
                continue
            for case in cases:
                where = f"{model}, lesson {number}, {case.variant!r}, {case.question!r}"
                own = trials_of(number, case, trials)
                unclaimed -= len(own)
                if not own:
                    yield f"{where}: not recorded"
                elif not all(still_holds(lesson, case, trial) for trial in own):
                    yield f"{where}: the request or the verdict has changed"
                elif model == SIMULATOR and simulated(lesson, case) != own[0].verdict:
                    yield f"{where}: it now does otherwise"
            if unclaimed:
                yield f"{model}, lesson {number}: {unclaimed} trials that it no longer makes"


def record(numbers: list[str], options: argparse.Namespace) -> None:
    client = crear_client()
    on_simulator = es_simulador(client)
    model = SIMULATOR if on_simulator else options.name or MODEL
    file_name = re.sub(r"[^\w.-]", "-", model)
    path = recordings.FOLDER / language() / f"{file_name}.ndjson"
    stored = recordings.read(path) if path.exists() else []
    kept = [trial for trial in stored if trial.lesson not in numbers]
    missing = []
    for number in numbers:
        lesson = open_lesson(number)
        for case in EXPERIMENTS[number](lesson):
            own = [] if on_simulator else trials_of(number, case, stored)
            own = [trial for trial in own if still_holds(lesson, case, trial)]
            kept += own
            repeats = range(len(own), 1 if on_simulator else options.repeats)
            missing += [(repeat, number, lesson, case) for repeat in repeats]
    print(f"{len(missing)} trials, of one request or a few, on {qui_respon(client)}.")
    if missing and not (on_simulator or options.yes or says_yes("Go on? [y/N] ")):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}")
    draft.write_text("".join(trial.model_dump_json() + "\n" for trial in kept), "utf-8")
    draft.replace(path)
    server = "" if on_simulator else options.server or client.base_url.host
    # A whole pass before any repeat, so that an early stop favours no case.
    for _, number, lesson, case in sorted(missing, key=lambda item: item[0]):
        answer = asker(client, SHORT_REPLY[number] if options.short else None)
        trial = Trial(
            lesson=number,
            variant=case.variant,
            question=case.question,
            expected=case.expected,
            model=model,
            server=server,
            date=date.today().isoformat(),
            **play(lesson, case, answer),
        )
        with path.open("a", encoding="utf-8") as file:
            file.write(trial.model_dump_json() + "\n")
        print(f"{number} · {trial.question} · {trial.verdict}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help=f"some of {', '.join(EXPERIMENTS)}, or all")
    parser.add_argument("--repeats", type=int, default=3, help="trials of each case (3)")
    parser.add_argument("--name", help="the model's name, as the lessons will show it")
    parser.add_argument("--server", help="what ran it, as the lessons will show it")
    parser.add_argument("--short", action="store_true", help="cut replies, for a slow model")
    parser.add_argument("--yes", action="store_true", help="do not ask before sending")
    parser.add_argument("--check", action="store_true", help="send nothing, and list any drift")
    options = parser.parse_args()
    if unknown := set(options.lessons) - set(EXPERIMENTS):
        parser.error(f"no experiment for lesson {min(unknown)}")
    numbers = sorted(set(options.lessons or EXPERIMENTS))
    if options.check:
        faults = list(drift(numbers))
        print(*faults or ["The recordings match the lessons."], sep="\n")
        return 1 if faults else 0
    try:
        record(numbers, options)
    except (ErrorDocuBot, APIError, KeyboardInterrupt) as error:
        sys.exit(f"{error}\nStopped. The finished trials are saved: run it again to go on.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
