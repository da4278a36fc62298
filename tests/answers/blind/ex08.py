from answers.blind import right, wrong

CHANGE = """
def canvi_trenca(abans, ara):
    calien = set(abans.get("required", []))
    if set(ara.get("required", [])) - calien:
        return True
    for nom, a in abans["properties"].items():
        b = ara["properties"].get(nom)
        if b is None:
            if nom not in calien and a.get("deprecated"):
                continue
            return True
        if a["type"] != b["type"] and (a["type"], b["type"]) != ("integer", "number"):
            return True
        if "enum" in b and ("enum" not in a or set(a["enum"]) - set(b["enum"])):
            return True
        if b.get("maximum", float("inf")) < a.get("maximum", float("inf")):
            return True
    return False
"""
TOOL = """
def eina_ambigua(registre):
    millor, resposta = 0, None
    for eina in {x["eina"] for x in registre} - {None}:
        seves = [x for x in registre if x["eina"] == eina]
        versio = max(x["versio"] for x in seves)
        crides = [x for x in seves if x["versio"] == versio]
        males = [x for x in crides if x["etapa"] == "forma"]
        if len(crides) >= 10 and len(males) / len(crides) > millor:
            camps = Counter(c for x in males for c in x["camps"])
            millor, resposta = len(males) / len(crides), (eina, camps.most_common(1)[0][0])
    return resposta
"""
PLAIN = right("plain", CHANGE, TOOL)
RIGHT = [
    PLAIN,
    right(
        "pandas",
        CHANGE,
        """
import pandas as pd
def eina_ambigua(registre):
    t = pd.DataFrame(registre, columns=["eina", "versio", "etapa", "camps"]).dropna(subset="eina")
    t = t[t.versio == t.groupby("eina").versio.transform("max")]
    t = t.assign(forma=t.etapa == "forma")
    taxes = t.groupby("eina").forma.agg(["mean", "size"]).query("size >= 10 and mean > 0")
    if taxes.empty:
        return None
    eina = taxes["mean"].idxmax()
    return eina, t[(t.eina == eina) & t.forma].camps.explode().value_counts().idxmax()
""",
    ),
    right(
        "a generator of reasons",
        TOOL,
        """
def reasons(old, new):
    was = old.get("required", ())
    yield from (name not in was for name in new.get("required", ()))
    for name in old["properties"].keys() - new["properties"].keys():
        yield name in was or old["properties"][name].get("deprecated") is not True
    for name in old["properties"].keys() & new["properties"].keys():
        a, b = old["properties"][name], new["properties"][name]
        yield b["type"] not in {a["type"], a["type"].replace("integer", "number")}
        yield any(key in b and key not in a for key in ("enum", "maximum"))
        yield "enum" in b and any(value not in b["enum"] for value in a.get("enum", ()))
        yield "maximum" in a and "maximum" in b and b["maximum"] < a["maximum"]
def canvi_trenca(abans, ara):
    return any(reasons(abans, ara))
""",
    ),
    right(
        "sorts in place, a named tuple",
        CHANGE,
        """
from collections import namedtuple
from fractions import Fraction
from statistics import mode
Parella = namedtuple("Parella", "eina camp")
def eina_ambigua(registre):
    registre.sort(key=lambda x: x["versio"] or 0)
    grups, ultima = {}, {}
    for x in filter(lambda x: x["eina"], registre):
        ultima[x["eina"]] = grups.setdefault((x["eina"], x["versio"]), [])
        ultima[x["eina"]].append(x["camps"] if x["etapa"] == "forma" else [])
    taxes = {e: Fraction(sum(map(bool, g)), len(g)) for e, g in ultima.items() if len(g) > 9}
    if any(taxes.values()):
        eina = max(taxes, key=taxes.get)
        return Parella(eina, mode(sum(ultima[eina], [])))
""",
    ),
    right(
        "SQL",
        CHANGE,
        '''
import json, sqlite3
def eina_ambigua(registre):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE TABLE r (e, v, f, c)")
    db.executemany("INSERT INTO r VALUES (?, ?, ?, ?)",
        [(x["eina"], x["versio"], x["etapa"] == "forma", json.dumps(x["camps"])) for x in registre])
    fila = db.execute("""WITH u AS (SELECT * FROM r a WHERE v = (SELECT max(v) FROM r WHERE e=a.e))
        SELECT e, value FROM u, json_each(c) WHERE f AND e = (
            SELECT e FROM u GROUP BY e HAVING count(*) >= 10 ORDER BY avg(f) DESC)
        GROUP BY value ORDER BY count(*) DESC""").fetchone()
    db.close()
    return fila
''',
    ),
]
WRONG = wrong(
    PLAIN,
    ("required may be missing", 'abans.get("required", [])', 'abans["required"]'),
    (
        "another required field",
        'set(ara.get("required", [])) - calien',
        'len(ara.get("required", [])) > len(calien)',
    ),
    ("only then", "[])) - calien", "[])) != calien"),
    ("removable only if optional", "nom not in calien and ", ""),
    ("deprecated must be True", 'a.get("deprecated")', '"deprecated" in a'),
    ("any other change still breaks", "continue", "return False"),
    (
        "only integer to number",
        '(a["type"], b["type"]) != ("integer", "number")',
        '{a["type"], b["type"]} != {"integer", "number"}',
    ),
    ("an enum loses a value", 'set(a["enum"]) - set(b["enum"])', 'set(a["enum"]) > set(b["enum"])'),
    ("an enum appears", '"enum" not in a or', '"enum" in a and'),
    ("zero is a maximum", 'b.get("maximum", float("inf"))', '(b.get("maximum") or float("inf"))'),
    (
        "a deprecated field that stays",
        "        if b is None:",
        '        if b and a.get("deprecated"): continue\n        if b is None:',
    ),
    ("invented names do not count", " - {None}", ""),
    ("the highest version", 'max(x["versio"] for x in seves)', 'seves[-1]["versio"]'),
    (
        "versions are numbers",
        'max(x["versio"] for x in seves)',
        'max((x["versio"] for x in seves), key=str)',
    ),
    ("ten calls are enough", ">= 10", "> 10"),
    ("ten calls of that version", "len(crides) >= 10", "len(seves) >= 10"),
    ("only the form stage", 'x["etapa"] == "forma"', 'x["etapa"]'),
    ("every field of a call", 'for c in x["camps"]', 'for c in x["camps"][:1]'),
    ("the fields of those calls", "for x in males for", "for x in crides for"),
    (
        "the highest proportion",
        "len(males) / len(crides), (",
        "round(len(males) / len(crides), 1), (",
    ),
)
