"""`docubot ask`: one question to the agent, with each step shown as it happens."""

import sys
import unicodedata
from functools import partial

from docubot.agent import Agent
from docubot.client import qui_respon
from docubot.errors import ErrorDocuBot
from docubot.flux import a_json
from docubot.guarda import Estat
from docubot.pas import Accio

MAX_QUESTION = 10_000  # characters
MAX_RESULT = 600  # characters shown; the model gets them all
YES = {"s", "si", "sí", "y", "yes"}
UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}  # escapes, direction overrides, line separators


def run(question: str) -> int:
    """0 once answered; 1 if the model gave no answer or an action lacked a terminal to ask on."""
    question = question.encode(errors="replace").decode()  # a shell may pass bytes that aren't text
    if not question.strip():
        raise ErrorDocuBot("La pregunta és buida.")
    if len(question) > MAX_QUESTION:
        raise ErrorDocuBot(f"La pregunta és massa llarga: el màxim és {MAX_QUESTION} caràcters.")
    agent = Agent(observar=partial(show_step, shown=[]))
    say(f"Respon {qui_respon(agent.client)}.")
    unattended = False
    try:
        answer = agent.preguntar(question)
        while pending := agent.pendent:
            say(f"  ? {pending.resum}")
            if unattended := not at_a_terminal():
                say("    No hi ha cap terminal per confirmar-ho, i per tant es rebutja.")
            decide = agent.confirmar if not unattended and approves() else agent.rebutjar
            answer = decide(pending)
    except ErrorDocuBot as error:  # it may quote the server
        raise ErrorDocuBot(printable(str(error))) from error
    say("", *answer.splitlines())
    return 0 if agent.ha_respost and not unattended else 1


def show_step(action: Accio, shown: list[Accio]) -> None:
    if not shown or shown[-1] is not action:  # a confirmed call comes back with its final result
        say("", f"→ {action.crida.name} {a_json(action.crida.input)}")
    shown.append(action)
    result = action.resultat
    if result.estat == Estat.COMPLETAT:
        data = a_json(result.dades)
        say(f"  ✓ {data if len(data) <= MAX_RESULT else data[:MAX_RESULT] + '…'}")
    elif not result.pendent:
        say(f"  ✗ {result.estat}: {result.missatge}")


def at_a_terminal() -> bool:
    """Someone must be able both to read the summary and to answer: `yes |` is not a person."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def approves() -> bool:
    try:
        return input("    Ho confirmes? [s/N] ").strip().casefold() in YES
    except (EOFError, UnicodeDecodeError):
        say("")
        return False


def say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def printable(text: str) -> str:
    """A model or a ticket must not be able to move the cursor or rewrite a summary."""
    text = text.expandtabs()
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in UNPRINTABLE else c for c in text)
