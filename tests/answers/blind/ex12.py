from answers.blind import right, wrong

BREAKS = """
def on_es_trenca(abans, despres):
    for part in ("tools", "system"):
        if abans[part] != despres[part]:
            return part
    if abans.get("tool_choice") != despres.get("tool_choice"):
        return "messages"
    if despres["messages"][: len(abans["messages"])] != abans["messages"]:
        return "messages"
    return None
CAUSES = "L'hora, l'ordre de les eines i els resultats canviaven el prefix. Escriure és més car."
"""
PLAIN = right(
    "plain",
    BREAKS,
    """
def peticio_barata(eines, normes, conversa):
    messages = []
    for m in conversa:
        contingut = f"[{m['hora']}] {m['content']}" if "hora" in m else m["content"]
        messages.append({"role": m["role"], "content": contingut})
    return {
        "model": MODEL, "max_tokens": 1024, "cache_control": {"type": "ephemeral"},
        "system": [{"type": "text", "text": normes, "cache_control": {"type": "ephemeral"}}],
        "tools": eines, "messages": messages,
    }
""",
)
RIGHT = [
    PLAIN,
    right(
        "in place, the hour in its own block",
        """
from itertools import zip_longest
def on_es_trenca(abans, despres):
    pairs = zip_longest(abans["messages"], despres["messages"])
    lost = {key: abans.get(key) != despres.get(key) for key in ("tools", "system", "tool_choice")}
    lost["messages"] = lost.pop("tool_choice") or any(a and a != b for a, b in pairs)
    return next(filter(lost.get, lost), None)
def peticio_barata(eines, normes, conversa):
    for m in conversa:
        if hour := m.pop("hora", None):
            m["content"] = [dict(type="text", text=t) for t in (m["content"], f"It is {hour}.")]
    mark = dict(type="ephemeral")
    return dict(model=MODEL, max_tokens=1024, tools=sorted(eines, key=lambda e: e["name"]),
        system=[dict(type="text", text=normes, cache_control=mark)], messages=conversa,
        cache_control=mark, tool_choice=dict(type="auto"))
CAUSES = "The clock, the sorting and the trimming changed the prefix. Writes cost more than input."
""",
    ),
    right(
        "marks by hand, a last line with the hour",
        BREAKS,
        """
def peticio_barata(eines, normes, conversa):
    peticio = deepcopy(sense_cau(eines, normes, conversa))
    for m in peticio["messages"]:
        if isinstance(m["content"], str):
            m["content"] = [{"type": "text", "text": m["content"]}]
    peticio["system"] = [{"type": "text", "text": normes}]
    ultim = peticio["messages"][-1]["content"]
    for bloc in (peticio["tools"][-1], peticio["system"][0], ultim[-1]):
        bloc["cache_control"] = {"type": "ephemeral"}
    hora = next(m["hora"] for m in reversed(conversa) if "hora" in m)
    ultim.append({"type": "text", "text": f"Són les {hora}."})
    return peticio
""",
    ),
    right(
        "tags and a note in the system prompt",
        BREAKS,
        r"""
def mensaje(role, content, hora=None):
    return {"role": role, "content": f"{content}\n<hora>{hora}</hora>" if hora else content}
def peticio_barata(eines, normes, conversa):
    marca = {"cache_control": {"type": "ephemeral", "ttl": "5m"}}
    nota = {"type": "text", "text": "Cada pregunta lleva su hora."} | marca
    return sense_cau(eines, normes, conversa) | marca | {
        "system": [{"type": "text", "text": normes}, nota],
        "messages": [mensaje(**m) for m in conversa],
    }
""",
    ),
    right(
        "the rules for an hour",
        BREAKS,
        """
def peticio_barata(eines, normes, conversa):
    amb_hora = lambda m: m | {"content": "Són les " + m["hora"] + ". " + m["content"]}
    peticio = sense_cau(list(eines), normes, [amb_hora(m) if "hora" in m else m for m in conversa])
    marca = {"type": "ephemeral", "ttl": "1h"}
    peticio["system"] = [{"type": "text", "text": normes + " Somriu.", "cache_control": marca}]
    peticio["cache_control"] = {"type": "ephemeral"}
    return peticio
""",
    ),
]
PREFIX = 'despres["messages"][: len(abans["messages"])] != abans["messages"]'
WRONG = wrong(
    PLAIN,
    ("the first part lost", '("tools", "system")', '("system", "tools")'),
    (
        "reordered tools break",
        "abans[part] != despres[part]",
        "sorted(map(str, abans[part])) != sorted(map(str, despres[part]))",
    ),
    ("added tools break", "!= despres[part]", "!= despres[part][: len(abans[part])]"),
    (
        "a removed message breaks",
        PREFIX,
        'any(a != b for a, b in zip(abans["messages"], despres["messages"]))',
    ),
    (
        "moved messages break",
        PREFIX,
        'any(m not in despres["messages"] for m in abans["messages"])',
    ),
    (
        "any change of tool_choice",
        'abans.get("tool_choice") != despres.get("tool_choice")',
        'abans.get("tool_choice", {}).get("type") != despres.get("tool_choice", {}).get("type")',
    ),
    (
        "an equal tool_choice",
        'abans.get("tool_choice") != despres.get("tool_choice")',
        '"tool_choice" in despres',
    ),
    ("other tools", '"tools": eines', '"tools": EINES'),
    (
        "tools untrimmed",
        '"tools": eines',
        '"tools": [e | {"description": e["description"][:150]} for e in eines]',
    ),
    ("the whole rules", '"text": normes', '"text": normes[:1000]'),
    ("however long the conversation", "for m in conversa:", "for m in conversa[-41:]:"),
    (
        "old results too",
        'else m["content"]',
        'else [b | {"content": b["content"][:200]} if "content" in b else b for b in m["content"]]',
    ),
    ("knows the hour", "[{m['hora']}] ", ""),
    ("the last question's hour", "m['hora']", "conversa[0]['hora']"),
    ("max_tokens stays", '"max_tokens": 1024', '"max_tokens": 512'),
    ("tool_choice is auto", '"tools": eines', '"tool_choice": {"type": "any"}, "tools": eines'),
    ("reads all the previous request", "m['hora']", "m['hora'] if m is conversa[-1] else ''"),
    ("caches the messages", '1024, "cache_control": {"type": "ephemeral"}', "1024"),
    ("a new person finds the rules", 'normes, "cache_control": {"type": "ephemeral"}', "normes"),
    ("no hour in the rules", '"text": normes', '"text": normes + conversa[0]["hora"]'),
)
