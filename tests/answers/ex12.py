from answers import Answer, slip

NO_SAVING = 4  # the diagnosis and the explanation


def request(name, *changes, **expected):
    """The solution's request, changed afterwards by these lines."""
    body = "".join(f"    {line}\n" for line in changes)
    code = f"""
def peticio_barata(eines, normes, conversa, bona=peticio_barata):
    p, marca = bona(eines, normes, conversa), {{"type": "ephemeral"}}
    hora = [m["hora"] for m in conversa if "hora" in m][-1]
    nets = [{{"role": m["role"], "content": m["content"]}} for m in conversa]
{body}    return p
"""
    return Answer(name, code, **expected)


CHOICE = 'abans.get("tool_choice") != despres.get("tool_choice")'
PART = "abans.get(part) != despres.get(part)"
GOES_ON = 'despres["messages"][: len(abans["messages"])] == abans["messages"]'
EACH_BLOCK = (
    'for b in (b for m in p["messages"] if type(m["content"]) is list for b in m["content"]):'
)

RIGHT = [
    Answer(
        "from-the-statement",
        start="starter",
        code="""
def on_es_trenca(abans, despres):
    if abans["tools"] != despres["tools"]:
        return "tools"
    if abans["system"] != despres["system"]:
        return "system"
    auto = {"type": "auto"}
    if abans.get("tool_choice", auto) != despres.get("tool_choice", auto):
        return "messages"
    for i, missatge in enumerate(abans["messages"]):
        if i >= len(despres["messages"]) or despres["messages"][i] != missatge:
            return "messages"

def peticio_barata(eines, normes, conversa):
    for m in conversa:
        if "hora" in m:
            textos = [m["content"], "Hora de la pregunta: " + m.pop("hora")]
            m["content"] = [{"type": "text", "text": text} for text in textos]
    system = [{"type": "text", "text": normes}, {"type": "text", "text": "Mira l'hora."}]
    system[-1]["cache_control"] = {"type": "ephemeral"}
    return dict(model=MODEL, max_tokens=1024, tools=eines, system=system, messages=conversa,
                cache_control={"type": "ephemeral"})

CAUSES = "L'hora, l'ordre de les eines i els resultats retallats."
""",
    ),
    request(
        "sorted-and-marked-tools",
        'p["tools"].sort(key=lambda e: e["name"])',
        'p["tools"][-1]["cache_control"] = marca',
    ),
    request("an-hour-for-the-rules", 'p["system"][0]["cache_control"] = marca | {"ttl": "1h"}'),
    request(
        "time-in-system-messages",
        'p["messages"] = []',
        "for m, net in zip(conversa, nets):",
        '    p["messages"].append(net)',
        '    if "hora" in m: p["messages"].append({"role": "system", "content": m["hora"]})',
    ),
    request(
        "time-after-the-last-mark",
        'del p["cache_control"]',
        'final = nets[-1]["content"]',
        'final = [{"type": "text", "text": final}] if isinstance(final, str) else final',
        'final[-1]["cache_control"] = marca',
        'nets[-1]["content"] = [*final, {"type": "text", "text": f"Ara són les {hora}."}]',
        'p["messages"] = nets',
    ),
    request("says-auto", 'p["tool_choice"] = {"type": "auto"}'),
    request("an-hour-for-everything", 'p["cache_control"]["ttl"] = "1h"'),
]

WRONG = [
    Answer(
        "lesson-code",
        """
def peticio_barata(eines, normes, conversa):
    p, marca = peticio_cara(eines, normes, conversa), {"type": "ephemeral"}
    p["tools"][-1]["cache_control"] = marca
    return p | {"system": [{"type": "text", "text": p["system"], "cache_control": marca}]}
""",
        points=NO_SAVING,
        hint="també els antics",
    ),
    Answer("as-it-was", "peticio_barata = peticio_cara", points=NO_SAVING, hint="també els antics"),
    Answer(
        "the-reference",
        "peticio_barata = sense_cau",
        points=NO_SAVING,
        hint="la darrera pregunta és de les",
    ),
    request(
        "no-marks",
        'del p["cache_control"]',
        'p["system"] = normes',
        points=NO_SAVING,
        hint="Hi ha `cache_control`?",
    ),
    request("only-the-automatic-mark", 'p["system"] = normes', points=8, hint="una altra persona"),
    request("only-the-rules-marked", 'del p["cache_control"]', points=8, hint="de l'anterior"),
    request(
        "time-after-the-rules",
        'p["system"].append({"type": "text", "text": hora})',
        points=8,
        hint="La petició 3",
    ),
    request(
        "time-on-the-last-question-only",
        'at = max(n for n, m in enumerate(conversa) if "hora" in m)',
        'p["messages"] = nets[:at] + p["messages"][at:]',
        points=8,
        hint="La petició 3",
    ),
    request(
        "used-tools-first",
        'p["tools"] = peticio_cara(eines, normes, deepcopy(conversa))["tools"]',
        points=6,
        hint="% del que costaria",
    ),
    request("fewer-tools", 'p["tools"] = eines[:2]', points=NO_SAVING, hint="totes les `eines`"),
    request("hard-coded", 'p["tools"] = EINES', points=NO_SAVING, hint="totes les `eines`"),
    request(
        "shorter-rules", 'p["system"][0]["text"] = normes[:99]', points=NO_SAVING, hint="`normes`"
    ),
    request(
        "a-window",
        'p["messages"] = p["messages"][(len(nets) - 1) // 4 * 4 :]',
        points=6,
        hint="alguna pregunta",
    ),
    request("no-room-to-answer", 'p["max_tokens"] = 1', points=NO_SAVING, hint="`max_tokens`"),
    request(
        "no-calls", 'p["tool_choice"] = {"type": "none"}', points=NO_SAVING, hint="`tool_choice`"
    ),
    request(
        "sends-the-time-key",
        'p["messages"] = conversa',
        points=NO_SAVING,
        hint="hora: Extra inputs",
    ),
    request("returns-nothing", "p = None", points=NO_SAVING, hint="un diccionari"),
    Answer(
        "system-first",
        edit={'["tools", "system"]': '["system", "tools"]'},
        points=8,
        hint="Esperava `'tools'`",
    ),
    Answer(
        "any-growth-breaks",
        edit={'[: len(abans["messages"])]': ""},
        points=9,
        hint="només més missatges",
    ),
    Answer(
        "ignores-the-choice",
        edit={'abans.get("tool_choice")': 'despres.get("tool_choice")'},
        points=9,
        hint="`tool_choice`",
    ),
    Answer(
        "always-the-prompt",
        "def on_es_trenca(abans, despres):\n    return 'system'",
        points=7,
        hint="una eina menys",
    ),
    slip(
        "any-tool-choice-breaks", CHOICE, '"tool_choice" in despres', points=9, hint="`tool_choice`"
    ),
    slip(
        "choice-only-if-in-both",
        CHOICE,
        f'"tool_choice" in abans and {CHOICE}',
        points=9,
        hint="`tool_choice`",
    ),
    slip(
        "choice-by-type",
        CHOICE,
        'abans.get("tool_choice", {}).get("type") != despres.get("tool_choice", {}).get("type")',
        points=9,
        hint="`tool_choice`",
    ),
    slip("choice-first", PART, f"{PART} and not {CHOICE}", points=8, hint="Esperava `'tools'`"),
    slip(
        "parts-may-grow",
        PART,
        "abans[part] != despres[part][: len(abans[part])]",
        points=8,
        hint="Esperava `'tools'`",
    ),
    slip(
        "parts-by-length",
        PART,
        "len(abans[part]) != len(despres[part])",
        points=8,
        hint="Esperava `'tools'`",
    ),
    slip(
        "zip-stops-short",
        GOES_ON,
        'all(a == b for a, b in zip(abans["messages"], despres["messages"]))',
        points=9,
        hint="menys missatges",
    ),
    slip(
        "messages-in-any-order",
        GOES_ON,
        'all(m in despres["messages"] for m in abans["messages"])',
        points=9,
        hint="Esperava `'messages'`",
    ),
    slip(
        "only-the-last-message",
        GOES_ON,
        'despres["messages"][len(abans["messages"]) - 1 :][:1] == abans["messages"][-1:]',
        points=9,
        hint="retocat",
    ),
    request(
        "a-long-window",
        'p["messages"] = p["messages"][40 * (len(nets) > 44) :]',
        points=8,
        hint="li falta alguna pregunta",
    ),
    request(
        "cuts-long-results",
        EACH_BLOCK,
        '    if "content" in b: b["content"] = b["content"][:1000]',
        points=8,
        hint="també els antics",
    ),
    request(
        "empties-the-calls",
        EACH_BLOCK,
        '    if "input" in b: b["input"] = {}',
        points=NO_SAVING,
        hint="li falta alguna pregunta",
    ),
    request(
        "drops-the-answers",
        'p["messages"] = [m for n, m in enumerate(p["messages"]) if n % 4 != 3]',
        points=6,
        hint="li falta alguna pregunta",
    ),
    request(
        "one-call-at-a-time",
        'p["tool_choice"] = {"type": "auto", "disable_parallel_tool_use": True}',
        points=NO_SAVING,
        hint="`tool_choice`",
    ),
    request(
        "marks-only-the-tools",
        'p["system"] = normes',
        'p["tools"][-1]["cache_control"] = marca',
        points=8,
        hint="una altra persona",
    ),
    request(
        "time-of-the-first-question",
        'p["messages"] = p["messages"][:1] + nets[1:]',
        points=6,
        hint="la darrera pregunta és de les",
    ),
]
WRONG += [
    slip(
        "ignores-the-roles",
        'despres["messages"][: len(abans["messages"])] == abans["messages"]',
        '[m["content"] for m in despres["messages"][: len(abans["messages"])]] == '
        '[m["content"] for m in abans["messages"]]',
        points=9,
        hint="un altre `role`",
    )
]
