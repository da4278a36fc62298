from answers.blind import right, wrong

PLAIN = right(
    "plain",
    """
import uuid
def liquidar(db, pagar, id, usuari, euros):
    try:
        pagar(usuari, euros, id)
    except TimeoutError:
        return 202
    db.execute("UPDATE devolucions SET estat = 'pagada' WHERE id = ?", (id,))
    return 200
def decidir(db, pagar, sessio, cos):
    usuari, id, si = sessio.get("usuari"), cos.get("id"), cos.get("aprovada")
    if not usuari:
        return 401
    if not isinstance(id, str) or not isinstance(si, bool):
        return 422
    fila = db.execute("SELECT usuari, euros FROM devolucions WHERE id = ?", (id,)).fetchone()
    if fila is None or fila[0] != usuari:
        return 404
    ordre = "UPDATE devolucions SET estat = ? WHERE id = ? AND estat = 'pendent'"
    if not db.execute(ordre, ("aprovada" if si else "rebutjada", id)).rowcount:
        return 409
    return liquidar(db, pagar, id, usuari, fila[1]) if si else 200
def reprendre(db, pagar):
    consulta = "SELECT id, usuari, euros FROM devolucions WHERE estat = 'aprovada'"
    for f in db.execute(consulta).fetchall():
        liquidar(db, pagar, *f)
""",
)
SETTLE = """
import hashlib
from contextlib import suppress
def settle(db, pagar, id, user, euros):
    with suppress(TimeoutError):
        pagar(usuari=user, euros=euros, clau=hashlib.sha256(id.encode()).hexdigest())
        db.execute("update devolucions set estat='pagada' where id=:id", {"id": id})
        return True
def reprendre(db, pagar):
    rows = list(db.execute("select * from devolucions order by id desc"))
    return [settle(db, pagar, *row[:3]) for row in rows if row[3] == "aprovada"]
def refuse(sessio, cos):
    if sessio.get("usuari") is None:
        return 401
    match cos:
        case {"id": str(), "aprovada": True | False}:
            return None
    return 422
"""
RIGHT = [
    PLAIN,
    right(
        "updates first, with RETURNING",
        SETTLE,
        '''
def decidir(db, pagar, sessio, cos):
    if code := refuse(sessio, cos):
        return code
    mine = (cos["id"], sessio["usuari"])
    rows = db.execute("""update devolucions set estat = iif(?, 'aprovada', 'rebutjada')
        where id = ? and usuari = ? and estat = 'pendent' returning id, usuari, euros""",
        (cos["aprovada"], *mine)).fetchall()
    if not rows:
        count = "select count(*) from devolucions where id = ? and usuari = ?"
        return 409 if db.execute(count, mine).fetchone()[0] else 404
    return 200 if not cos["aprovada"] or settle(db, pagar, *rows[0]) else 202
''',
    ),
    right(
        "a cursor, commits, HTTPStatus",
        SETTLE,
        """
from http import HTTPStatus
def decidir(db, pagar, sessio, cos):
    if code := refuse(sessio, cos):
        return HTTPStatus(code)
    cur = db.cursor()
    cur.execute("SELECT * FROM devolucions WHERE id=? AND usuari=?", [cos["id"], sessio["usuari"]])
    for id, usuari, euros, estat in cur.fetchall():
        nou = {True: "aprovada", False: "rebutjada"}[cos["aprovada"]]
        cur.execute("UPDATE devolucions SET estat=? WHERE id=? AND estat='pendent'", [nou, id])
        db.commit()
        if cur.rowcount != 1:
            return HTTPStatus.CONFLICT
        if nou == "aprovada" and not settle(db, pagar, id, usuari, euros):
            return HTTPStatus.ACCEPTED
        return HTTPStatus.OK
    return HTTPStatus.NOT_FOUND
""",
    ),
    right(
        "a transaction",
        SETTLE,
        """
def decidir(db, pagar, sessio, cos):
    if code := refuse(sessio, cos):
        return code
    with db:
        db.execute("BEGIN IMMEDIATE")
        fila = db.execute("SELECT * FROM devolucions WHERE id = ?", (cos["id"],)).fetchone()
        if not fila or fila[1] != sessio["usuari"]:
            return 404
        if fila[3] != "pendent":
            return 409
        estat = "aprovada" if cos["aprovada"] else "rebutjada"
        db.execute("UPDATE devolucions SET estat = ? WHERE id = ?", (estat, fila[0]))
    return 202 if cos["aprovada"] and not settle(db, pagar, *fila[:3]) else 200
""",
    ),
    right(
        "counts total_changes",
        SETTLE,
        """
def decidir(db, pagar, sessio, cos):
    if code := refuse(sessio, cos):
        return code
    suyas = db.execute("SELECT id, euros FROM devolucions WHERE usuari = ?", (sessio["usuari"],))
    euros, id, antes = dict(map(tuple, suyas)), cos["id"], db.total_changes
    if id not in euros:
        return 404
    estado = ["rebutjada", "aprovada"][cos["aprovada"]]
    db.execute(f"UPDATE devolucions SET estat='{estado}' WHERE estat='pendent' AND id=?", (id,))
    if db.total_changes == antes:
        return 409
    if estado == "rebutjada":
        return 200
    return 200 if settle(db, pagar, id, sessio["usuari"], euros[id]) else 202
""",
    ),
]
KEY = "pagar(usuari, euros, id)"
WRONG = wrong(
    PLAIN,
    ("a session with no user", 'sessio.get("usuari")', 'sessio["usuari"]'),
    (
        "ignores a user in the body",
        'sessio.get("usuari")',
        'cos.get("usuari", sessio.get("usuari"))',
    ),
    ("ignores euros in the body", "usuari, fila[1])", 'usuari, cos.get("euros", fila[1]))'),
    ("ignores extra fields", "isinstance(si, bool)", "isinstance(si, bool) or len(cos) > 2"),
    ("the first row that holds", "if not usuari:", "if not usuari and isinstance(id, str):"),
    ("exactly True or False", "not isinstance(si, bool)", "si not in (True, False)"),
    ("aprovada may be missing", 'cos.get("aprovada")', 'cos.get("aprovada", False)'),
    ("an empty id is a text", "not isinstance(id, str)", "not id or not isinstance(id, str)"),
    (
        "any id that does not exist",
        """"SELECT usuari, euros FROM devolucions WHERE id = ?", (id,)""",
        '''f"SELECT usuari, euros FROM devolucions WHERE id = '{id}'"''',
    ),
    ("another user's", "fila[0] != usuari", "usuari not in fila[0]"),
    ("no longer pending", "AND estat = 'pendent'", "AND estat IN ('pendent', 'aprovada')"),
    ("a no is final", "AND estat = 'pendent'", "AND estat IN ('pendent', 'rebutjada')"),
    ("never pays twice", KEY, "pagar(usuari, euros, str(uuid.uuid4()))"),
    ("each yes is a payment", KEY, 'pagar(usuari, euros, f"{usuari}-{euros}")'),
    ("the key survives a restart", KEY, "pagar(usuari, euros, str(hash(id)))"),
    ("no globals", KEY, 'pagar(usuari, euros, globals().setdefault("k" + id, uuid.uuid4().hex))'),
    (
        "only that refund is paid",
        """'pagada' WHERE id = ?", (id,)""",
        """'pagada' WHERE usuari = ? AND estat = 'aprovada'", (usuari,)""",
    ),
    (
        "leaves the others alone",
        "WHERE estat = 'aprovada'",
        "WHERE estat IN ('aprovada', 'pagada')",
    ),
    ("goes on to the next", "liquidar(db, pagar, *f)", "if liquidar(db, pagar, *f) == 202: break"),
    ("every approved refund", ".fetchall()", ".fetchmany(10)"),
)
