"""One request for each thing that the lessons rely on, to see whether this back end does it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import anthropic
from anthropic.types import Message

from docubot.client.peticio import cridar_amb_reintents
from docubot.editions import _
from docubot.eines import EINA_CONSULTAR_PROJECTE as LOOK_UP
from docubot.errors import ErrorDocuBot
from docubot.flux import crides_de, text_de
from docubot.preus import entrada_de

MAX_TOKENS = 2048
CONTEXT = 6000  # tokens: the agent's tools and a few questions
REQUESTS, MAX_INPUT = 6, 25_000  # of all the probes together, to announce their cost
QUESTION = _("com va Atlas?")
PAINT = {
    "name": "pintar",
    "description": _("Pinta una paret del color que diu l'usuari."),
    "input_schema": {
        "type": "object",
        "properties": {"color": {"type": "string", "enum": ["blanc", "negre"]}},
        "required": ["color"],
        "additionalProperties": False,
    },
}
Verdict = tuple[bool | None, str]  # None: the trial did not tell
NO_CALL = None, _("no se sap, perquè el model no ha fet cap crida")


class CutOff(Exception):
    """The reply ran out of tokens."""


@dataclass
class Probes:
    client: anthropic.Anthropic
    model: str

    def __iter__(self) -> Iterator[tuple[str, bool | None, str]]:
        """The first probe raises if it is refused, since then no lesson would work."""
        try:
            calls, fault = self.call()
        except CutOff as error:
            calls, fault = None, str(error)
        yield _("una crida"), calls, fault
        for name, probe in {
            _("una crida forçada (lliçó 05)"): self.forced,
            _("tool_choice none (lliçons 03 i 11)"): self.none if calls else lambda: NO_CALL,
            _("strict (lliçó 05)"): self.strict,
            _("messages.parse (lliçó 05)"): self.parse,
            _("una conversa de {context} tokens").format(context=CONTEXT): self.context,
        }.items():
            try:
                yield name, *probe()
            except CutOff as error:
                yield name, None, str(error)
            except ErrorDocuBot as error:
                slow = isinstance(error.__cause__, anthropic.APITimeoutError)
                yield name, None if slow else False, str(error)

    def send(self, text: str, **options: Any) -> Message:
        request: dict[str, Any] = {"model": self.model, "max_tokens": MAX_TOKENS} | options
        messages = [{"role": "user", "content": text}]
        return cridar_amb_reintents(self.client, messages=messages, **request)

    def ask(self, text: str, **options: Any) -> Message:
        """A whole reply: one that is cut off says nothing about the server."""
        reply = self.send(text, **options)
        if reply.stop_reason != "max_tokens":
            return reply
        if any(block.type == "thinking" for block in reply.content):
            why = _("no se sap, perquè el model ha gastat els {tokens} tokens pensant")
        else:
            why = _("no se sap, perquè la resposta s'ha tallat als {tokens} tokens")
        raise CutOff(why.format(tokens=MAX_TOKENS))

    def call(self) -> Verdict:
        calls = crides_de(self.ask(QUESTION, tools=[LOOK_UP]))
        return bool(calls), _("el model no ha demanat l'eina, o el servidor no l'ha entès")

    def forced(self) -> Verdict:
        choice = {"type": "tool", "name": PAINT["name"]}
        reply = self.ask(QUESTION, tools=[LOOK_UP, PAINT], tool_choice=choice)
        called = {call.name for call in crides_de(reply)}
        return called == {PAINT["name"]}, _("el servidor la ignora")

    def none(self) -> Verdict:
        reply = self.ask(QUESTION, tools=[LOOK_UP], tool_choice={"type": "none"})
        return not crides_de(reply), _("el servidor l'ignora; DocuBot no executa aquestes crides")

    def strict(self) -> Verdict:
        reply = self.ask(_("pinta la paret de color vermell"), tools=[PAINT | {"strict": True}])
        if not (calls := crides_de(reply)):
            return NO_CALL
        colours = {str(call.input.get("color")).lower() for call in calls}
        return colours <= {"blanc", "negre"}, _("el servidor l'ignora")

    def parse(self) -> Verdict:
        form = {"type": "json_schema", "schema": PAINT["input_schema"]}
        reply = self.ask(_("la paret és de color blanc"), output_config={"format": form})
        is_json = re.fullmatch(r'\s*\{\s*"color"\s*:\s*"\w+"\s*\}\s*', text_de(reply))
        return bool(is_json), _("el servidor ignora el format de sortida")

    def context(self) -> Verdict:
        read = entrada_de(self.send("one " * CONTEXT, max_tokens=1))  # a token a word, at least
        if not read:
            return None, _("no se sap, perquè el servidor no compta els tokens")
        fault = _("el servidor només n'ha llegit {read}; amplia-li el context").format(read=read)
        return read >= CONTEXT, fault
