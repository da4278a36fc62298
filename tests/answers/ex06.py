from answers import Answer

NOTICE_LOOP = "range(3):\n        try:\n            enviar(text)"


def keyed(name, key, **expected):
    return Answer(name, "import random, secrets, time, uuid", {"str(uuid4())": key}, **expected)


RIGHT = [
    keyed("long-random-key", "str(random.getrandbits(64))"),
    Answer(
        "counter-and-uuid-key",
        "import itertools\nN = itertools.count()",
        {"str(uuid4())": 'f"{next(N)}-{uuid4()}"'},
    ),
    keyed("uuid1-key", "uuid.uuid1().hex"),
    keyed("clock-and-uuid-key", 'f"{time.time()}-{uuid4().hex[:12]}"'),
    Answer(
        "collects-errors-and-backs-off",
        start="starter",
        code="""
import secrets, time

def intents(funcio, atura):
    errors = []
    while len(errors) < 3 and not (errors and isinstance(errors[-1], atura)):
        try:
            return "completat", funcio()
        except OSError as error:
            errors.append(error)
            time.sleep(0.005 * 2 ** len(errors))
    segur = all(isinstance(e, ConnectionRefusedError) for e in errors)
    return "no_disponible" if segur else "desconegut", None

def obrir_tiquet(enviar, titol, clau=None):
    k = clau or secrets.token_hex()
    estat, numero = intents(lambda: enviar(titol, clau=k), ())
    if clau and estat == "no_disponible":
        estat = "desconegut"
    return {"estat": estat, "numero": numero, "clau": k}

def enviar_avis(enviar, text):
    return {"estat": intents(lambda: enviar(text), TimeoutError)[0]}
""",
    ),
    Answer(
        "recursive",
        start="starter",
        code="""
def obrir_tiquet(enviar, titol, clau=None):
    def provar(k, queden, estat):
        if not queden:
            return {"estat": estat, "clau": k}
        try:
            return {"estat": "completat", "numero": enviar(titol=titol, clau=k)}
        except ConnectionError:
            return provar(k, queden - 1, estat)
        except TimeoutError:
            return provar(k, queden - 1, "desconegut")
    return provar(clau or uuid4().hex, 3, "desconegut" if clau else "no_disponible")

def enviar_avis(enviar, text, queden=3):
    try:
        return enviar(text) or {"estat": "completat"}
    except TimeoutError:
        return {"estat": "desconegut"}
    except ConnectionError:
        return enviar_avis(enviar, text, queden - 1) if queden > 1 else {"estat": "no_disponible"}
""",
    ),
]

WRONG = [
    Answer(
        "hard-coded",
        """
def obrir_tiquet(enviar, titol, clau=None):
    return {"estat": "completat", "numero": 504}

def enviar_avis(enviar, text):
    return {"estat": "completat"}
""",
        points=0,
        hint="ha de cridar la funció `enviar`",
    ),
    Answer(
        "lesson-code",
        """
def obrir_tiquet(enviar, titol, clau=None):
    clau = clau or str(uuid4())
    for _ in range(3):
        try:
            return {"estat": "completat", "numero": enviar(titol, clau)}
        except TimeoutError:
            print("Sense resposta. Ho torno a provar.")
    return {"estat": "desconegut", "clau": clau}
""",
        points=2,
        hint="ConnectionRefusedError",
    ),
    Answer(
        "key-per-attempt",
        edit={"enviar(titol, clau)": "enviar(titol, str(uuid4()))"},
        points=5,
        hint="han de dur la mateixa clau",
    ),
    Answer("title-as-key", edit={"str(uuid4())": "titol"}, points=9, hint="no depengui del títol"),
    Answer(
        "last-error-decides",
        edit={"            pass": "            dubte = False"},
        points=6,
        hint="Un sol intent a l'aire",
    ),
    Answer(
        "forgets-the-earlier-doubt",
        edit={"clau is not None": "False"},
        points=8,
        hint="Els intents d'abans",
    ),
    Answer(
        "ignores-the-given-key",
        edit={"clau or str(uuid4())": "str(uuid4())"},
        points=8,
        hint="has obert un altre tiquet",
    ),
    Answer(
        "blind-retry",
        edit={'return {"estat": "desconegut"}': "continue"},
        points=8,
        hint="pot ser un altre SMS",
    ),
    Answer(
        "never-retries-the-notice",
        edit={"continue": "break"},
        points=8,
        hint="t'has rendit massa aviat",
    ),
    Answer("key-is-not-text", edit={"str(uuid4())": "uuid4()"}, points=9, hint="ha de ser un text"),
    *(
        keyed(name, key, points=9, hint="han repetit una clau")
        for name, key in {
            "small-random-key": "str(random.randint(0, 1000))",
            "one-of-three-keys": "str(random.randint(0, 2))",
            "title-and-six-digits-key": 'f"{titol}-{random.randint(100000, 999999)}"',
            "cut-uuid-key": "uuid4().hex[:4]",
            "six-digit-uuid-key": "uuid4().hex[:6]",
            "short-token-key": "secrets.token_hex(2)",
        }.items()
    ),
    *(
        Answer(name, code, {"str(uuid4())": key}, points=9, hint="Quan el programa es reiniciï")
        for name, code, key in [
            ("counter-key", "import itertools\nN = itertools.count()", 'f"tiquet-{next(N)}"'),
            ("hashed-counter-key", "N = []", "str(N.append(1) or hash((len(N), 7)))"),
        ]
    ),
    Answer(
        "four-tries-for-the-notice",
        edit={NOTICE_LOOP: NOTICE_LOOP.replace("3", "4")},
        points=8,
        hint="Has fet 4 intents",
    ),
    keyed("clock-key", "str(time.time())", points=9, hint="ni de l'hora"),
    keyed("nanoseconds-key", "str(time.time_ns())", points=9, hint="ni de l'hora"),
]

CLOSURE = """
import hashlib

def comptador():
    n = 0
    def seguent():
        nonlocal n
        n += 1
        return hashlib.sha256(str(n).encode()).hexdigest()
    return seguent

nova = comptador()
"""
COUNT = "import itertools, time\nN = itertools.count()\n"
RIGHT += [
    Answer(
        "random-prefix-and-counter", f"{COUNT}P = uuid4()", {"str(uuid4())": 'f"{P}-{next(N)}"'}
    ),
    Answer(
        "own-generator",
        "import random\nR = random.Random()",
        {"str(uuid4())": "R.randbytes(16).hex()"},
    ),
    Answer(
        "replaced-inside-a-block",
        "if True:\n    bona = obrir_tiquet\n    def obrir_tiquet(*a, **k): return bona(*a, **k)",
    ),
]
WRONG += [
    Answer(name, code, {"str(uuid4())": key}, points=9, hint=hint)
    for name, code, key, hint in [
        ("hashed-counter-in-a-closure", CLOSURE, "nova()", "es reiniciï"),
        ("clock-and-counter", COUNT, 'f"{time.time()}-{next(N)}"', "es reiniciï"),
        ("seeded-random", "import random\nrandom.seed(7)", "str(random.random())", "es reiniciï"),
        (
            "seeded-generator",
            "import random\nR = random.Random(7)",
            "str(R.random())",
            "es reiniciï",
        ),
        ("datetime-key", "from datetime import datetime", "datetime.now().isoformat()", "l'hora"),
        ("datetime-module-key", "import datetime as d", "str(d.datetime.now(d.UTC))", "l'hora"),
        ("imported-clock-key", "from time import perf_counter_ns as ara", "str(ara())", "l'hora"),
        (
            "datetime-and-a-little-chance",
            "from datetime import datetime",
            'f"{datetime.now()}-{uuid4().hex[:3]}"',
            "han repetit una clau",
        ),
    ]
]
WRONG += [
    Answer(name, edit={old: new}, points=points, hint=hint)
    for name, old, new, points, hint in [
        (
            "zero-is-no-number",
            "enviar(titol, clau)}",
            "enviar(titol, clau) or None}",
            5,
            "`numero`",
        ),
        (
            "one-try-to-resume",
            "range(3):\n        try:\n            return",
            "range(1 if dubte else 3):\n        try:\n            return",
            8,
            "per reprendre",
        ),
        ("keeps-the-key", '"desconegut", "clau": clau}', '"desconegut"}', 8, "Cal per reprendre"),
        ("cuts-the-title", "enviar(titol, clau)", "enviar(titol[:80], clau)", 3, "el text que rep"),
    ]
]
