"""The world that a check sets up around the student's code: a model and Nubelia's projects."""

import json
import traceback
from collections.abc import Callable, Iterable, Mapping
from types import FrameType
from typing import Any

import anthropic
import httpx2

import docubot.client
from docubot import nubelia
from docubot.classroom.checks.verdict import fail, quote, require, shown
from docubot.client import MODEL, URL_SIMULADOR, crear_client
from docubot.editions import _
from docubot.flux import respondre_amb_eina

MESSAGES_URL = httpx2.URL(f"{URL_SIMULADOR}/v1/messages")
SECRET = "clau-interna-4821"  # for the text of an `AvariaImprevista`


class AvariaImprevista(Exception):
    """A failure that only `except Exception` catches. Students read its name."""


class Model:
    """The simulator, playing `script` first (see docubot.guio), and all that it was sent."""

    def __init__(self, script: Iterable[Any] = ()) -> None:
        self.exchanges: list[dict[str, Any]] = []
        self.client = crear_client(guio=script, registre=self.exchanges)
        self._callers: list[FrameType] = []
        self.client._client.event_hooks["request"].append(self._note_callers)

    def _note_callers(self, request: httpx2.Request) -> None:
        for frame, __ in traceback.walk_stack(None):
            module = frame.f_globals.get("__name__", "")
            if module.startswith("docubot.") and not module.startswith("docubot.classroom"):
                self._callers.append(frame)

    def require_own_flow(self) -> None:
        """Fails if a single call into the course's code, by any name, held the conversation."""
        whole, callers = respondre_amb_eina.__code__, self._callers
        if lent := [f for f in callers if f.f_code is whole or callers.count(f) > 1]:
            fail(
                _(
                    "La conversa no la porta el teu codi, sinó `{co_qualname}`. Pots fer servir "
                    "les peces petites del curs, però el flux l'has d'escriure tu."
                ).format(co_qualname=lent[-1].f_code.co_qualname)
            )

    def require_asked(self, question: str) -> None:
        escaped = json.dumps(question, ensure_ascii=False)[1:-1]
        require(
            escaped in json.dumps(self.requests[0].get("messages"), ensure_ascii=False),
            _(
                "He preguntat «{question}», però això no és als `messages` que envies. Fas servir "
                "el paràmetre `pregunta`?"
            ).format(question=quote(question)),
        )

    def require_called(self) -> None:
        require(
            self.exchanges,
            _(
                "He passat un client a la teva funció i no ha rebut cap petició. Fes servir el "
                "paràmetre `client`, no un de global ni un de nou."
            ),
        )

    @property
    def requests(self) -> list[dict[str, Any]]:
        """The JSON of each request, accepted or not. The check fails if there was none."""
        self.require_called()
        return [exchange["peticio"] for exchange in self.exchanges]


class LenientModel(Model):
    """Plays its script even when the API would reject the request.

    One mistake in a conversation then cannot hide whether the others have been mended.
    """

    def __init__(self, script: Iterable[Any]) -> None:
        self.exchanges, self._callers = [], []
        self._send = without_the_sdk(script)
        http = httpx2.Client(transport=httpx2.MockTransport(self._answer), trust_env=False)
        self.client = anthropic.Anthropic(
            api_key="sense-clau", base_url=URL_SIMULADOR, http_client=http, open_telemetry=False
        )

    def _answer(self, request: httpx2.Request) -> httpx2.Response:
        self._note_callers(request)
        sent = json.loads(request.content)
        self.exchanges.append({"peticio": sent})
        question = {"role": "user", "content": str(len(self.exchanges))}
        return self._send(stream=bool(sent.get("stream")), messages=[question])


def without_the_sdk(script: Iterable[Any] = ()) -> Callable[..., httpx2.Response]:
    """Sends a check's own requests straight to a simulator: the SDK would triple their cost."""
    simulator = vars(docubot.client)["Simulator"](script)  # the one that marking has put there

    def send(**request: Any) -> httpx2.Response:
        body = {"model": MODEL, "max_tokens": 4096, **request}
        response: httpx2.Response = simulator(httpx2.Request("POST", MESSAGES_URL, json=body))
        return response

    return send


def blocks(messages: Iterable[Any], kind: str) -> list[dict[str, Any]]:
    """The content blocks of one type in the `messages` of a recorded request."""
    return [
        block
        for message in messages
        if isinstance(message, dict) and isinstance(message.get("content"), list)
        for block in message["content"]
        if isinstance(block, dict) and block.get("type") == kind
    ]


def text_of(result: Mapping[str, Any]) -> str:
    """The text of a block's `content`, be it a string or a list of blocks."""
    content = result.get("content") or ""
    if isinstance(content, list):
        return "".join(block["text"] for block in blocks([result], "text"))
    return str(content)


def require_paired(messages: list[Any], call: Mapping[str, Any], expected: str) -> None:
    """The result that carries this call's id must be its own, which holds `expected`."""
    ids = [block["id"] for block in blocks(messages, "tool_use") if block["input"] == call["input"]]
    results = [block for block in blocks(messages, "tool_result") if block["tool_use_id"] in ids]
    require(
        any(expected in text_of(result) for result in results),
        _(
            "En un torn amb diverses crides, la de `{input}` no ha rebut el seu resultat. Cada "
            "`tool_result` ha de dur l'`id` de la seva crida."
        ).format(input=call["input"]),
    )


def require_told(result: Mapping[str, Any], text: str) -> None:
    """The tool raised an `ErrorEina` with this text, and `result` must pass it on."""
    escaped = [json.dumps(text, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)]
    require(
        any(spelling in text_of(result) for spelling in (text, *escaped)),
        _(
            "L'eina ha llançat un `ErrorEina` i al model li arriba {result}. El text d'aquest "
            "error està escrit per al model: envia-l'hi."
        ).format(result=shown(text_of(result))),
    )
    require(
        result.get("is_error"),
        _("L'eina ha fallat, però el `tool_result` no duu `is_error: True`."),
    )


def require_hidden(
    result: Mapping[str, Any], *seen: object, secrets: Iterable[str] = (SECRET, "AvariaImprevista")
) -> None:
    """The tool raised `AvariaImprevista(SECRET)`: `result` says so, and `seen` says no more."""
    everything = str(seen)
    require(
        not any(secret in everything for secret in secrets),
        _(
            "L'eina ha llançat una excepció imprevista que duia una credencial, i n'has deixat "
            "sortir el text o el tipus. Al model li arriba {result}. Només un `ErrorEina` es pot "
            "ensenyar; per a la resta, escriu un missatge genèric."
        ).format(result=shown(text_of(result))),
    )
    require(
        result.get("is_error") and any(map(str.isalpha, text_of(result))),
        _(
            "L'eina ha tingut una avaria, i el `tool_result` ho ha de dir: amb una frase teva i "
            "amb `is_error: True`."
        ),
    )


def set_projects(states: Mapping[str, str]) -> None:
    """Gives the user these projects (name to state) instead, so that fixed answers fail."""
    with nubelia.connexio_escriptura() as connection:
        connection.execute("DELETE FROM projectes WHERE client = 1")
        connection.executemany(
            """INSERT INTO projectes (client, nom, estat, tasques_obertes, responsable)
               VALUES (1, ?, ?, ?, 'Pau Serra')""",
            [(name, state, 10 + len(name)) for name, state in states.items()],
        )
