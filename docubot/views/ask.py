"""`docubot ask`: one question to the agent, with each step shown as it happens."""

import sys
import unicodedata
from collections.abc import Iterable

from docubot.agent import Agent
from docubot.client import qui_respon
from docubot.editions import _
from docubot.errors import ErrorDocuBot
from docubot.esdeveniments import Esdeveniment
from docubot.flux import a_json

MAX_QUESTION = 10_000  # characters
MAX_RESULT = 600  # characters shown; the model gets them all
YES = {"s", "si", "sí", "y", "yes"}
UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}  # escapes, direction overrides, line separators


def run(question: str) -> int:
    """0 once answered; 1 if the model gave no answer or an action lacked a terminal to ask on."""
    if not question.strip():
        raise ErrorDocuBot(_("La pregunta és buida."))
    if len(question) > MAX_QUESTION:
        raise ErrorDocuBot(
            _("La pregunta és massa llarga: el màxim és {max_question} caràcters.").format(
                max_question=MAX_QUESTION
            )
        )
    agent = Agent()
    say(_("Respon {who}.").format(who=qui_respon(agent.client)), "")
    unattended = False
    try:
        show(agent.en_preguntar(question))
        while pending := agent.pendent:
            if unattended := not at_a_terminal():
                say(_("    No hi ha cap terminal per confirmar-ho, i per tant es rebutja."))
            show(
                agent.en_decidir(
                    pending, aprovada=not unattended and says_yes(_("    Ho confirmes? [s/N] "))
                )
            )
    except ErrorDocuBot as error:  # it may quote the server
        raise ErrorDocuBot(printable(str(error))) from error
    return 0 if agent.ha_respost and not unattended else 1


def show(events: Iterable[Esdeveniment]) -> None:
    previous = None
    for event in events:
        if previous and (previous == "text") != (event["tipus"] == "text"):
            say("")
        previous = event["tipus"]
        match event:
            case {"tipus": "text", "text": text}:
                print(*map(printable, text.split("\n")), sep="\n", end="", flush=True)
            case {"tipus": "crida", "eina": tool, "arguments": arguments}:
                say(f"→ {tool} {a_json(arguments)}")
            case {"tipus": "resultat", "eina": tool, "dades": data}:
                text = a_json(data)
                say(f"  ✓ {tool} {text if len(text) <= MAX_RESULT else text[:MAX_RESULT] + '…'}")
            case {"tipus": "resultat", "eina": tool, "estat": state, "missatge": why}:
                say(f"  ✗ {tool} {state}: {why}")
            case {"tipus": "pendent", "resum": summary}:
                say(f"  ? {summary}")
            case {"tipus": "avis", "text": text}:
                say(text)


def at_a_terminal() -> bool:
    """Someone must be able both to read the summary and to answer: `yes |` is not a person."""
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stdout))


def reply(prompt: str) -> str:
    try:
        return input(prompt).strip()
    except (EOFError, UnicodeDecodeError):
        say("")
        return ""


def says_yes(prompt: str) -> bool:
    return reply(prompt).casefold() in YES


def say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n", flush=True)


def printable(text: str) -> str:
    """A model or a ticket must not be able to move the cursor or rewrite a summary."""
    text = text.expandtabs()
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in UNPRINTABLE else c for c in text)
