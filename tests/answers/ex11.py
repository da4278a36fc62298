from answers import Answer, slip

CLAIM = '''"UPDATE devolucions SET estat = ? WHERE id = ? AND estat = 'pendent'"'''
PAY = "pagar(usuari, fila[0], id)"
LOOK_THEN_MARK = {
    CLAIM: '"UPDATE devolucions SET estat = ? WHERE id = ?"',
    "SELECT euros FROM": "SELECT euros, estat FROM",
    "    if not db.execute(marcar,": '    if fila[1] != "pendent" or not db.execute(marcar,',
}

HALF_DONE = "WHERE estat = 'aprovada'"
IS_BOOL = "not isinstance(aprovada, bool)"
REPAY = "pagar(usuari, euros, id)"
MARK_PAID = """db.execute("UPDATE devolucions SET estat = 'pagada' WHERE id = ?", [id])"""


def keyed(name, key, code="", points=0, hint=""):
    edit = {PAY: f"pagar(usuari, fila[0], {key})", REPAY: f"pagar(usuari, euros, {key})"}
    return Answer(name, code, edit, points=points, hint=hint)


RIGHT = [
    Answer(
        "asks-sqlite-what-changed",
        edit={
            "if not db.execute(marcar": "db.execute(marcar",
            ".rowcount:": '\n    if not db.execute("SELECT changes()").fetchone()[0]:',
        },
    ),
    Answer(
        "transaction-and-cursor",
        start="starter",
        code="""
def acabar(db, pagar, fila):
    try:
        pagar(usuari=fila["usuari"], euros=fila["euros"], clau=f"devolucio-{fila['id']}")
    except TimeoutError:
        return 202
    db.execute("UPDATE devolucions SET estat='pagada' WHERE id=:id", {"id": fila["id"]})
    db.commit()
    return 200

def decidir(db, pagar, sessio, cos):
    if "usuari" not in sessio:
        return 401
    if type(cos.get("id")) is not str or type(cos.get("aprovada")) is not bool:
        return 422
    db.row_factory = sqlite3.Row
    with db:
        c = db.cursor()
        c.execute("BEGIN IMMEDIATE")
        fila = c.execute("SELECT * FROM devolucions WHERE id=?", [cos["id"]]).fetchone()
        if fila is None or fila["usuari"] != sessio["usuari"]:
            return 404
        if fila["estat"] != "pendent":
            return 409
        nou = "aprovada" if cos["aprovada"] else "rebutjada"
        c.execute("UPDATE devolucions SET estat=? WHERE id=?", [nou, cos["id"]])
    return acabar(db, pagar, fila) if cos["aprovada"] else 200

def reprendre(db, pagar):
    db.row_factory = sqlite3.Row
    for fila in list(db.execute("SELECT * FROM devolucions WHERE estat='aprovada'")):
        acabar(db, pagar, fila)
""",
    ),
    Answer(
        "update-first-with-returning",
        start="starter",
        code="""
def decidir(db, pagar, sessio, cos):
    match sessio, cos:
        case {"usuari": qui}, {"id": str(quina), "aprovada": bool(si)}:
            pass
        case {"usuari": _}, _:
            return 422
        case _:
            return 401
    fila = db.execute(
        "UPDATE devolucions SET estat = ? WHERE id = ? AND usuari = ? AND estat = 'pendent' "
        "RETURNING euros", (["rebutjada", "aprovada"][si], quina, qui)).fetchone()
    if not fila:
        hi_es = db.execute("SELECT 1 FROM devolucions WHERE id = ? AND usuari = ?", (quina, qui))
        return 409 if hi_es.fetchone() else 404
    return 200 if not si or cobrar(db, pagar, quina, qui, *fila) else 202

def cobrar(db, pagar, quina, qui, euros):
    try:
        pagar(qui, euros, quina)
    except Exception:
        return False
    return db.execute("UPDATE devolucions SET estat = 'pagada' WHERE id = ?", (quina,))

def reprendre(db, pagar):
    for *fila, estat in db.execute("SELECT * FROM devolucions"):
        if estat == "aprovada":
            cobrar(db, pagar, *fila)
""",
    ),
    keyed("key-by-name", "clau=id", points=10),
    keyed("hashed-key", "sha256(id.encode()).hexdigest()", "from hashlib import sha256", 10),
    keyed(
        "key-in-a-table-of-its-own",
        "clau_de(db, id)",
        """
from uuid import uuid4

def clau_de(db, id):
    db.execute("CREATE TABLE IF NOT EXISTS claus (id PRIMARY KEY, clau)")
    db.execute("INSERT OR IGNORE INTO claus VALUES (?, ?)", (id, uuid4().hex))
    return db.execute("SELECT clau FROM claus WHERE id = ?", (id,)).fetchone()[0]
""",
        10,
    ),
]

WRONG = [
    Answer(
        "hard-coded",
        start="starter",
        code="""
def decidir(db, pagar, sessio, cos):
    if sessio.get("usuari") != "anna":
        return 404
    pagar("anna", 30, "d1")
    return 200

def reprendre(db, pagar):
    db.execute("UPDATE devolucions SET estat = 'pagada'")
""",
        points=0,
        hint="has retornat `404`",
    ),
    Answer(
        "lesson-code",  # the statement that lesson 15 shows, with this table's names
        start="starter",
        code="""
def decidir(db, pagar, sessio, cos):
    usuari = sessio.get("usuari", "")
    if not usuari:
        return 401
    files = db.execute(
        "UPDATE devolucions SET estat = ? WHERE id = ? AND usuari = ? AND estat = 'pendent' "
        "RETURNING *", ("pagada" if cos["aprovada"] else "rebutjada", cos["id"], usuari)).fetchall()
    if not files:
        return 409
    if cos["aprovada"]:
        pagar(usuari, files[0][2], cos["id"])
    return 200

def reprendre(db, pagar):
    return 409
""",
        points=5,
        hint="el cos no té la forma",
    ),
    Answer("look-then-mark", edit=LOOK_THEN_MARK, points=7, hint="en una sola sentència"),
    Answer(
        "a-lock",
        edit=LOOK_THEN_MARK,
        code="""
import threading
pany, sense_pany = threading.Lock(), decidir

def decidir(*arguments):
    with pany:
        return sense_pany(*arguments)
""",
        points=7,
        hint="Hi tens un `Lock`",
    ),
    Answer(
        "user-from-the-body",
        edit={'sessio.get("usuari")': 'cos.get("usuari", sessio.get("usuari"))'},
        points=6,
        hint="la taula diu `401`",
    ),
    Answer(
        "amount-from-the-body",
        edit={PAY: 'pagar(usuari, cos.get("euros", fila[0]), id)'},
        points=8,
        hint="L'import surt de la fila",
    ),
    Answer(
        "a-new-key-on-restart",
        edit={"pagar(usuari, euros, id)": 'pagar(usuari, euros, "de-nou-" + id)'},
        points=7,
        hint="la mateixa clau",
    ),
    Answer(
        "key-from-the-amount",
        edit={
            PAY: 'pagar(usuari, fila[0], f"{usuari}{fila[0]}")',
            "pagar(usuari, euros, id)": 'pagar(usuari, euros, f"{usuari}{euros}")',
        },
        points=2,
        hint="Cadascuna vol la seva clau",
    ),
    Answer(
        "paid-before-paying",
        edit={
            '"aprovada" if aprovada': '"pagada" if aprovada',
            "            return 202": """\
            db.execute("UPDATE devolucions SET estat = 'aprovada' WHERE id = ?", [id])
            return 202""",
        },
        points=7,
        hint="abans de pagar",
    ),
    Answer(
        "pays-inside-the-transaction",
        code="""
sense_transaccio = decidir

def decidir(db, *altres):
    with db:
        db.execute("BEGIN IMMEDIATE")
        return sense_transaccio(db, *altres)
""",
        points=7,
        hint="abans de pagar",
    ),
    Answer(
        "stops-at-a-time-out",
        edit={"            continue": "            return"},
        points=7,
        hint="passa a la següent",
    ),
    slip(
        "pays-the-rejected",
        HALF_DONE,
        "WHERE estat != 'pendent'",
        points=7,
        hint="Només s'ha de cridar `pagar`",
    ),
    slip(
        "pays-the-paid-again",
        HALF_DONE,
        "WHERE estat IN ('aprovada', 'pagada')",
        points=7,
        hint="Només s'ha de cridar `pagar`",
    ),
    slip(
        "resumes-only-one", HALF_DONE, f"{HALF_DONE} LIMIT 1", points=7, hint="passa a la següent"
    ),
    slip(
        "one-passes-for-yes",
        IS_BOOL,
        "aprovada not in (True, False)",
        points=8,
        hint="la taula diu `422`",
    ),
    slip(
        "missing-answer-raises",
        'cos.get("aprovada")',
        'cos["aprovada"]',
        points=8,
        hint="el cos no té la forma",
    ),
    slip(
        "missing-answer-is-no",
        'cos.get("aprovada")',
        'cos.get("aprovada", False)',
        points=8,
        hint="la taula diu `422`",
    ),
    slip(
        "any-id-that-is-there",
        "not isinstance(id, str)",
        "id is None",
        points=8,
        hint="el cos no té la forma que toca",
    ),
    slip(
        "empty-id-is-malformed",
        "not isinstance(id, str)",
        "not id or not isinstance(id, str)",
        points=8,
        hint="la taula diu `404`",
    ),
    slip(
        "any-session-will-do",
        "if not usuari:",
        "if not sessio:",
        points=8,
        hint="la taula diu `401`",
    ),
    slip(
        "shape-before-session",
        "if not usuari:",
        "if not usuari and isinstance(id, str):",
        points=8,
        hint="la taula diu `401`",
    ),
    slip(
        "like-for-equals",
        "WHERE id = ? AND usuari = ?",
        "WHERE id = ? AND usuari LIKE ?",
        points=8,
        hint="la taula diu `404`",
    ),
    slip(
        "a-no-can-be-undone",
        "AND estat = 'pendent'",
        "AND estat IN ('pendent', 'rebutjada')",
        points=5,
        hint="la taula diu `409`",
    ),
    slip(
        "marks-then-pays-on-restart",
        f"        try:\n            {REPAY}\n        except TimeoutError:\n",
        f"        {MARK_PAID}\n        try:\n            {REPAY}\n        except TimeoutError:\n"
        f"            {MARK_PAID.replace('pagada', 'aprovada')}\n",
        points=7,
        hint="mor a mig reprendre",
    ),
    slip(
        "a-no-passes-through-approved",
        '("aprovada" if aprovada else "rebutjada", id)).rowcount:\n        return 409',
        '("aprovada", id)).rowcount:\n        return 409\n    if not aprovada:\n        '
        + MARK_PAID.replace("pagada", "rebutjada"),
        points=7,
        hint="Un no no pot passar",
    ),
    keyed("key-is-no-text", "(usuari, id)", points=0, hint="ha de ser un text"),
    keyed(
        "keys-in-a-global",
        "CLAUS.setdefault(id, uuid4().hex)",
        "from uuid import uuid4\nCLAUS = {}",
        points=7,
        hint="la mateixa clau",
    ),
    keyed("key-from-the-process", "str(hash(id))", points=7, hint="ni del rellotge ni del procés"),
    keyed(
        "key-from-the-clock",
        "f'{id}{int(time.time())}'",
        "import time",
        points=7,
        hint="ni del rellotge ni del procés",
    ),
    keyed(
        "key-from-now",
        "f'{id}{datetime.now():%F %H:%M}'",
        "from datetime import datetime",
        points=7,
        hint="ni del rellotge ni del procés",
    ),
    keyed(
        "key-from-the-start-up",
        "PROCES + id",
        "import uuid\nPROCES = uuid.uuid4().hex",
        points=7,
        hint="ni del rellotge ni del procés",
    ),
    Answer(
        "a-global-set-for-a-lock",
        edit=LOOK_THEN_MARK
        | {'!= "pendent" or': '!= "pendent" or id in PRESES or PRESES.add(id) or'},
        code="PRESES = set()",
        points=7,
        hint="[200, 200]",
    ),
]
