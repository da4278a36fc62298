"""Telling the user that a call did not complete. The answer can only be as good as the error."""

import re

from .lexicon import cue, data, fold
from .phrasing import Voice, capitalised, closed
from .results import Outcome
from .words import MAX_TEXT, language_of, sentences

_EXCEPTION = re.compile(r"^\s*(?:[\w.]*[a-z][A-Z]\w*|Error|ERROR|Exception)\s*[:(]\s*")
_NAME = r"['«\"]?[A-ZÀ-Ý][\w-]*['»\"]?"
_LIST = rf"{_NAME}(?:(?:, | [ioy] | and | or ){_NAME})+"
_OPTIONS = re.compile(rf"(?:: ?|(?<=[a-z] ))(?:({_LIST})|({_NAME})\.?$)")


def explain(outcome: Outcome, voice: Voice, writes: bool) -> str:
    """What went wrong and what the user can do, leaving out what was meant for the model."""
    told, advice, options = [], [], list[str]()
    for sentence in sentences(_readable(outcome.message)):
        clauses = re.split(r"(?<=[;:,]) ", sentence)
        kept = next((at for at, part in enumerate(clauses) if _for_model(part)), len(clauses))
        if text := " ".join(clauses[:kept]).rstrip(";:, "):
            told.append(closed(capitalised(_addressed(text))))
        if aside := " ".join(clauses[kept:]):
            listed = _OPTIONS.search(aside)
            options += re.split(r", | [ioy] | and | or ", listed[1] or listed[2]) if listed else []
            advice += [voice.say("try_later")] * bool(cue("try_later").search(fold(aside)))
    options = [option for option in options if option.strip("'«»\"") not in " ".join(told)]
    if not options and isinstance(outcome.data, dict):
        lists = [value for value in outcome.data.values() if isinstance(value, list) and value]
        options = [
            str(item)[:80] for value in lists[:1] for item in value[:20] if isinstance(item, str)
        ]
    if options:
        advice.append(voice.say("options", items=voice.listing(options, "or")))
    cause = " ".join(told)
    if outcome.state == "failed" and not cause and not advice:
        return voice.say("bare_error")
    if not options and re.search(rf": {_NAME}, {_NAME}", cause):
        advice.append(voice.say("pick"))
    names = {"failed": "failed_write" if writes else "failed", "unknown": "unsure"}
    lead = voice.say(names.get(outcome.state, outcome.state))
    if cause and language_of(cause, voice.language) != voice.language:
        cause = voice.say("cause_abroad", text=voice.quoted(cause))
    elif cause:
        cause = voice.dated(cause)
        if outcome.state != "failed" and cue(f"says_{outcome.state}").search(fold(cause)):
            lead = ""  # the message already says so
    return " ".join(part for part in (lead, cause, *dict.fromkeys(advice)) if part)


def _readable(message: str) -> str:
    """The part of a message that a person could use; nothing, if it is all jargon."""
    if message.lstrip().startswith("Traceback"):
        message = message.strip().splitlines()[-1]
    message = _EXCEPTION.sub("", message[:MAX_TEXT])
    message = re.sub(r"(:?)\n *[-*•] +", lambda bullet: f"{bullet[1] or ','} ", message)
    words = re.findall(r"[^\W\d_]{2,}", message.lower())
    wordy = len(words) >= (3 if "error" in words else 2)
    return message if wordy and not cue("technical").search(fold(message)) else ""


def _for_model(text: str) -> bool:
    return any(cue(name).search(fold(text)) for name in ("for_the_model", "injection"))


def _addressed(text: str) -> str:
    for pattern, replacement in data("phrases")["address"]["rules"]:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text
