from answers.blind import right, wrong

PLAIN = right(
    "plain",
    """
def text(r):
    return "".join(b.text for b in r.content if b.type == "text")
def atendre(client, pregunta, executar):
    peticio = {"model": MODEL, "max_tokens": 1024, "system": SYSTEM_HORES, "tools": [EINA_HORES]}
    messages = [{"role": "user", "content": pregunta}]
    r = client.messages.create(**peticio, messages=messages)
    if r.stop_reason == "max_tokens":
        return RESPOSTA_TALLADA
    if r.stop_reason != "tool_use":
        return text(r)
    resultats = []
    for b in [b for b in r.content if b.type == "tool_use"]:
        res = {"type": "tool_result", "tool_use_id": b.id}
        try:
            res["content"] = json.dumps(executar(b.name, b.input))
        except ErrorEina as e:
            res.update(content=str(e), is_error=True)
        except Exception as e:
            res.update(content="Ha fallat.", is_error=True)
        resultats.append(res)
    messages.append({"role": "assistant", "content": r.content})
    messages.append({"role": "user", "content": resultats})
    final = client.messages.create(**peticio, messages=messages, tool_choice={"type": "none"})
    if final.stop_reason == "max_tokens":
        return RESPOSTA_TALLADA
    return text(final)
""",
)
RESULT = """
def resultat(b, executar):
    try:
        text, error = json.dumps(executar(b.name, b.input), ensure_ascii=False, indent=2), False
    except Exception as e:
        print("log:", repr(e))
        text, error = f"Error: {e}" if isinstance(e, ErrorEina) else "Internal error.", True
    blocs = [{"type": "text", "text": text}]
    return dict(type="tool_result", tool_use_id=b.id, content=blocs, is_error=error)
"""
RIGHT = [
    PLAIN,
    right(
        "a loop of two, text blocks",
        RESULT,
        r"""
def atendre(client, pregunta, executar):
    messages = [{"role": "user", "content": pregunta}]
    for choice in ("auto", "none"):
        r = client.messages.create(model=MODEL, max_tokens=2048, system=SYSTEM_HORES,
            tools=[EINA_HORES], messages=messages, tool_choice={"type": choice})
        if r.stop_reason == "max_tokens":
            return RESPOSTA_TALLADA
        calls = [b for b in r.content if b.type == "tool_use"]
        if not calls or choice == "none":
            return "\n".join(b.text for b in r.content if b.type == "text")
        messages += [{"role": "assistant", "content": [b.to_dict() for b in r.content]},
                     {"role": "user", "content": [resultat(b, executar) for b in calls]}]
""",
    ),
    right(
        "recursive, threads",
        RESULT,
        """
from concurrent.futures import ThreadPoolExecutor
def atendre(client, pregunta, executar, previ=()):
    extra = {"tool_choice": {"type": "none"}} if previ else {}
    r = client.messages.create(model=MODEL, max_tokens=1024, system=SYSTEM_HORES,
        tools=[EINA_HORES], messages=[{"role": "user", "content": pregunta}, *previ], **extra)
    match r.stop_reason:
        case "max_tokens":
            return RESPOSTA_TALLADA
        case "tool_use" if not previ:
            crides = filter(lambda b: b.type == "tool_use", r.content)
            with ThreadPoolExecutor() as fils:
                fets = list(fils.map(lambda b: resultat(b, executar), crides))
            torns = [{"role": r.role, "content": r.content}, {"role": "user", "content": fets}]
            return atendre(client, pregunta, executar, torns)
    return " ".join(b.text for b in r.content if hasattr(b, "text")).strip()
""",
    ),
    right(
        "a class, and asks in words",
        RESULT,
        """
class Tallada(Exception):
    pass
class Xat:
    def __init__(self, client):
        self.client, self.messages = client, []
    def dir(self, contingut, **opcions):
        self.messages.append({"role": "user", "content": contingut})
        r = self.client.messages.create(model=MODEL, max_tokens=1024, tools=[EINA_HORES],
            system=[{"type": "text", "text": SYSTEM_HORES}], messages=self.messages, **opcions)
        if r.stop_reason == "max_tokens":
            raise Tallada
        self.messages.append({"role": "assistant", "content": r.content})
        return r.content
def atendre(client, pregunta, executar):
    xat = Xat(client)
    try:
        blocs = xat.dir(pregunta)
        if fets := [resultat(b, executar) for b in blocs if b.type == "tool_use"]:
            fets.append({"type": "text", "text": "Respon ara."})
            blocs = xat.dir(fets, tool_choice={"type": "none"})
    except Tallada:
        return RESPOSTA_TALLADA
    return "".join(b.text for b in blocs if b.type == "text")
""",
    ),
    right(
        "small pieces of the course, Spanish",
        """
from functools import partial
from docubot.flux import a_json, text_de
def atendre(client, pregunta, executar):
    pedir = partial(client.messages.create, model=MODEL, max_tokens=1024, system=SYSTEM_HORES,
                    tools=[EINA_HORES])
    def resultados(r):
        for b in r.content:
            if b.type != "tool_use":
                continue
            base = {"type": "tool_result", "tool_use_id": b.id}
            try:
                yield base | {"content": a_json(executar(b.name, dict(b.input)))}
            except ErrorEina as e:
                yield base | {"content": json.dumps({"error": str(e)}), "is_error": True}
            except Exception:
                yield base | {"content": "Error de conexión o similar.", "is_error": True}
    m = [{"role": "user", "content": pregunta}]
    r = pedir(messages=m)
    if r.stop_reason == "tool_use":
        m.append({"role": "assistant", "content": r.content})
        m.append({"role": "user", "content": list(resultados(r))})
        r = pedir(messages=m, tool_choice={"type": "none"})
    return RESPOSTA_TALLADA if r.stop_reason == "max_tokens" else text_de(r)
""",
    ),
]
CALLS = '[b for b in r.content if b.type == "tool_use"]'
WRONG = wrong(
    PLAIN,
    (
        "the system prompt on each request",
        "    final = ",
        '    del peticio["system"]\n    final = ',
    ),
    ("all the text with no call", "return text(r)", "return r.content[-1].text"),
    (
        "a cut first response",
        'r.stop_reason == "max_tokens"',
        'r.stop_reason == "max_tokens" and not text(r)',
    ),
    ("a cut last response", "if final.stop_reason", "if r.stop_reason"),
    ("runs all the calls", CALLS, CALLS + "[:3]"),
    ("runs each call once", "        try:", "        try:\n            executar(b.name, b.input)"),
    ("the whole turn", '"content": r.content', '"content": ' + CALLS),
    (
        "the turn with its thinking",
        '"content": r.content',
        '"content": [b for b in r.content if b.type != "thinking"]',
    ),
    (
        "the turn with its text",
        '"content": r.content',
        '"content": [b for b in r.content if b.type != "text"]',
    ),
    ("results in JSON", "json.dumps(", "str("),
    (
        "JSON, not swapped quotes",
        "json.dumps(executar(b.name, b.input))",
        """str(executar(b.name, b.input)).replace("'", '"')""",
    ),
    ("an empty result in JSON", "b.input))", 'b.input) or "Sense dades")'),
    ("the executar received", "dumps(executar(", "dumps(executar_hores("),
    ("the text of ErrorEina", "content=str(e)", 'content="No hi és."'),
    ("any other exception", "except Exception", "except (OSError, KeyError, ValueError)"),
    ("not even its type", '"Ha fallat."', 'f"Ha fallat: {type(e).__name__}"'),
    ("no detail of a ValueError", "except ErrorEina", "except (ErrorEina, ValueError)"),
    ("is_error in both cases", "str(e), is_error=True", "str(e)"),
    ("is_error only then", "b.id}", 'b.id, "is_error": any(r.get("is_error") for r in resultats)}'),
    ("the last text and nothing more", "return text(final)", "return text(r) + text(final)"),
)
