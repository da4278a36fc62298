from answers.blind import right, wrong

PLAIN = right(
    "plain",
    """
import json
def respondre_amb_bucle(client, pregunta, eines, executar, max_passos):
    messages, fetes = [{"role": "user", "content": pregunta}], {}
    for pas in range(max_passos + 1):
        extra = {"tool_choice": {"type": "none"}} if pas == max_passos else {}
        r = client.messages.create(
            model=MODEL, max_tokens=1024, tools=eines, messages=messages, **extra)
        if r.stop_reason != "tool_use" or extra:
            return text_de(r) or "No he pogut respondre."
        resultats = []
        for b in [b for b in r.content if b.type == "tool_use"]:
            clau = (b.name, json.dumps(b.input, sort_keys=True))
            res = {"type": "tool_result", "tool_use_id": b.id}
            try:
                if clau not in fetes:
                    fetes[clau] = executar(b.name, b.input)
                res["content"] = a_json(fetes[clau])
            except ErrorEina as e:
                res.update(content=str(e), is_error=True)
            except Exception as e:
                res.update(content="Ha fallat.", is_error=True)
            resultats.append(res)
        messages.append({"role": "assistant", "content": r.content})
        messages.append({"role": "user", "content": resultats})
""",
)
MEMORY = """
from docubot.flux import crides_de, demanar_resposta, demanar_torn, resultat_de, text_final
class Memoria:
    def __init__(self, executar):
        self.executar, self.vistes = executar, []
    def __call__(self, nom, arguments):
        for feta, dades in self.vistes:
            if feta == (nom, arguments):
                return dades
        self.vistes.append(((nom, dict(arguments)), self.executar(nom, arguments)))
        return self.vistes[-1][1]
"""
RIGHT = [
    PLAIN,
    right(
        "the pieces of flux",
        MEMORY,
        """
def respondre_amb_bucle(client, pregunta, eines, executar, max_passos):
    messages, executar = [{"role": "user", "content": pregunta}], Memoria(executar)
    for _ in range(max_passos):
        r = demanar_torn(client, messages, eines)
        if not crides_de(r):
            return text_final(r)
        resultats = [resultat_de(c, executar) for c in crides_de(r)]
        messages.append({"role": "user", "content": resultats})
    return text_final(demanar_resposta(client, messages, eines))
""",
    ),
    right(
        "recursive, with a system prompt",
        MEMORY,
        """
def respondre_amb_bucle(client, pregunta, eines, executar, max_passos):
    run = Memoria(executar)
    def step(messages, left):
        r = client.messages.create(model=MODEL, max_tokens=4096, system="You are a librarian.",
            tools=list(eines), messages=messages, tool_choice={"type": "auto" if left else "none"})
        if r.stop_reason not in ("tool_use", "end_turn"):
            return "The answer was cut."
        if not (left and crides_de(r)):
            return text_de(r).strip() or "No answer."
        turn = {"role": "assistant", "content": [b.to_dict() for b in r.content]}
        results = {"role": "user", "content": [resultat_de(c, run) for c in crides_de(r)]}
        return step([*messages, turn, results], left - 1)
    return step([{"role": "user", "content": [{"type": "text", "text": pregunta}]}], max_passos)
""",
    ),
    right(
        "functools.cache, Spanish",
        """
import functools, json
def respondre_amb_bucle(client, pregunta, eines, executar, max_passos):
    @functools.cache
    def consultar(nombre, texto):
        return json.dumps(executar(nombre, json.loads(texto)))
    def resultado(b):
        try:
            texto, error = consultar(b.name, json.dumps(b.input, sort_keys=True)), False
        except Exception as e:
            texto, error = f"Error: {e}" if isinstance(e, ErrorEina) else "Error interno", True
        return dict(type="tool_result", tool_use_id=b.id, content=texto, is_error=error)
    m = [dict(role="user", content=pregunta)]
    pedir = functools.partial(client.messages.create, model=MODEL, max_tokens=999, tools=eines)
    while max_passos > 0:
        r = pedir(messages=m)
        if r.stop_reason != "tool_use":
            break
        m.append(dict(role="assistant", content=r.content))
        m.append(dict(role="user", content=[resultado(b) for b in r.content if hasattr(b, "id")]))
        max_passos -= 1
    else:
        r = pedir(messages=m, tool_choice=dict(type="none"))
    return text_de(r) if text_de(r).strip() else "Sin respuesta"
""",
    ),
    right(
        "keeps the result blocks",
        """
from itertools import count
from docubot.flux import crides_de, resultat_de
def respondre_amb_bucle(client, pregunta, eines, executar, max_passos=5):
    peticio = {"model": MODEL, "max_tokens": 1024, "tools": eines}
    peticio["messages"], bons = [{"role": "user", "content": pregunta}], {}
    for pas in count():
        if pas >= max_passos:
            peticio["tool_choice"] = {"type": "none"}
        r = client.messages.create(**peticio)
        if pas >= max_passos or not crides_de(r):
            return text_de(r) or f"M'he aturat ({r.stop_reason})."
        blocs = []
        for c in crides_de(r):
            clau = repr((c.name, sorted(c.input.items())))
            blocs.append({**(bons.get(clau) or resultat_de(c, executar)), "tool_use_id": c.id})
            if not blocs[-1].get("is_error"):
                bons[clau] = blocs[-1]
        peticio["messages"].append({"role": "assistant", "content": r.content})
        peticio["messages"].append({"role": "user", "content": blocs})
""",
    ),
]
KEY = "json.dumps(b.input, sort_keys=True)"
WRONG = wrong(
    PLAIN,
    ("any list of tools", "tools=eines", "tools=EINES_BIBLIOTECA"),
    (
        "the whole turn",
        '"content": r.content',
        '"content": [b for b in r.content if b.type != "text"]',
    ),
    ("results in JSON", "a_json(", "str("),
    (
        "all the last text",
        "text_de(r) or",
        'next((b.text for b in r.content if b.type == "text"), 0) or',
    ),
    ("nothing of another exception", '"Ha fallat."', "type(e).__name__"),
    ("is_error on a failure", '"Ha fallat.", is_error=True', '"Ha fallat."'),
    (
        "max_passos may be zero",
        "    for pas in",
        "    max_passos = max_passos or 1\n    for pas in",
    ),
    ("the same tools at the end", "tools=eines", "tools=[] if extra else eines"),
    ("runs no call after the brake", '"tool_use" or extra', '"tool_use"'),
    ("runs no refused turn", '!= "tool_use" or', 'in ("end_turn", "max_tokens") or'),
    ("never an empty text", ' or "No he pogut respondre."', ""),
    ("arguments in any order", ", sort_keys=True", ""),
    ("the same name", "(b.name, json", "(json"),
    ("the same argument names", KEY, "str(sorted(map(repr, b.input.values())))"),
    ("arguments may be lists", KEY, "frozenset(b.input.items())"),
    ("the same case", KEY, KEY + ".lower()"),
    ("a number is not its text", KEY, "str(sorted((k, str(v)) for k, v in b.input.items()))"),
    (
        "a list keeps its order",
        KEY,
        "str(sorted((k, sorted(v) if type(v) is list else v) for k, v in b.input.items()))",
    ),
    ("an empty result went well", "clau not in fetes", "not fetes.get(clau)"),
    ("in this question", "pregunta}], {}", 'pregunta}], globals().setdefault("FETES", {})'),
    (
        "a failed call runs again",
        "res.update(content=str(e)",
        "fetes[clau] = 0; res.update(content=str(e)",
    ),
)
