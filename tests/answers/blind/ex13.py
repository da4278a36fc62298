from answers.blind import right, wrong

TEST = """
DOMINI = "Un gimnàs amb bons: gastar sessions no es pot desfer, i per això cal un sí."
def provar(db, demanar, clicar):
    _, escriptura = donar_d_alta(db, "anna")
    donar_d_alta(db, "biel")
    abans = list(db.iterdump())
    id = demanar("anna", escriptura)
    assert list(db.iterdump()) == abans
    clicar("anna", id, False)
    assert list(db.iterdump()) == abans
    id = demanar("anna", escriptura)
    clicar("biel", id, True)
    assert abans == list(db.iterdump())
    clicar("anna", id, True)
    assert list(db.iterdump()) != abans
"""
PLAIN = right(
    "a gym",
    TEST,
    """
def donar_d_alta(db, usuari):
    db.execute("CREATE TABLE IF NOT EXISTS bons (id INTEGER PRIMARY KEY, usuari, queden)")
    db.execute("CREATE TABLE IF NOT EXISTS fets (clau PRIMARY KEY, queden)")
    bo = db.execute("INSERT INTO bons VALUES (NULL, ?, 10)", (usuari,)).lastrowid
    return {"bo": bo}, {"bo": bo, "sessions": 3}
class Bo(Arguments):
    bo: int
class Gastar(Bo):
    sessions: int = Field(ge=1)
class Saldo(BaseModel):
    queden: int
def crear_eines(db):
    def llegir(a, usuari, clau=None):
        fila = db.execute("SELECT queden, usuari FROM bons WHERE id = ?", (a.bo,)).fetchone()
        if not fila or fila[1] != usuari:
            raise Rebuig("No trobo el bo.")
        return {"queden": fila[0]}
    def resumir(a, usuari):
        llegir(a, usuari)
        return f"Gastar {a.sessions} sessions del bo {a.bo}"
    def gastar(a, usuari, clau):
        with db:
            db.execute("BEGIN IMMEDIATE")
            if fet := db.execute("SELECT queden FROM fets WHERE clau = ?", (clau,)).fetchone():
                return {"queden": fet[0]}
            queden = llegir(a, usuari)["queden"] - a.sessions
            if queden < 0:
                raise Rebuig("No en queden prou.")
            db.execute("UPDATE bons SET queden = ? WHERE id = ?", (queden, a.bo))
            db.execute("INSERT INTO fets VALUES (?, ?)", (clau, queden))
            return {"queden": queden}
    return [
        Eina("veure_bo", "Diu quantes sessions queden al bo.", Bo, Saldo, llegir, None),
        Eina("gastar_bo", "Gasta sessions d'un bo de l'usuari.", Gastar, Saldo, gastar, resumir),
    ]
""",
)
RIGHT = [
    PLAIN,
    right(
        "cancels once, in one statement",
        TEST,
        """
def donar_d_alta(db, usuari):
    db.executescript("CREATE TABLE IF NOT EXISTS bookings (code TEXT, guest TEXT, cancelled TEXT)")
    code = str(uuid.uuid4())
    db.execute("INSERT INTO bookings VALUES (?, ?, NULL)", (code, usuari))
    return dict(code=code), dict(code=code, reason="I'm ill", notify=True)
class Booking(Arguments):
    code: str
class Cancel(Booking):
    reason: str
    notify: bool = False
class State(BaseModel):
    active: bool
def crear_eines(db):
    def key_of(a, user):
        query = "SELECT cancelled FROM bookings WHERE code = ? AND guest = ?"
        for (key,) in db.execute(query, (a.code, user)).fetchall():
            return key
        raise Rebuig(f"No booking {a.code}")
    def cancel(a, user, key):
        db.execute("UPDATE bookings SET cancelled = ? WHERE code = ? AND guest = ? "
                   "AND cancelled IS NULL", (key, a.code, user))
        if key_of(a, user) != key:
            raise Rebuig("Already cancelled")
        return State(active=False)
    def summary(a, user):
        if key_of(a, user):
            raise Rebuig("Already cancelled")
        return f"Cancel {a.code}: {a.reason}."
    read = lambda a, user, key: State(active=key_of(a, user) is None)
    return [Eina("booking", "Shows a booking.", Booking, State, read, None),
            Eina("cancel", "Cancels a booking.", Cancel, State, cancel, summary)]
""",
    ),
    right(
        "a class over a ledger, savepoints",
        TEST,
        """
def donar_d_alta(db, usuari):
    db.execute("CREATE TABLE IF NOT EXISTS bolsas (id INTEGER PRIMARY KEY AUTOINCREMENT, de)")
    db.execute("CREATE TABLE IF NOT EXISTS dias (clave UNIQUE, bolsa, dia, cuando)")
    id = db.execute("INSERT INTO bolsas (de) VALUES (?) RETURNING id", (usuari,)).fetchall()[0][0]
    return {"bolsa": f"V-{id:04}"}, {"bolsa": f"V-{id:04}", "dia": "2030-08-01"}
from datetime import date
class Bolsa(Arguments):
    bolsa: str = Field(pattern="^V-[0-9]{4}$")
class Pedir(Bolsa):
    dia: date
class Dias(BaseModel):
    dias: list[date]
class Vacaciones:
    def __init__(self, db):
        self.sql = db.execute
    def ver(self, a, u, clave):
        if not self.sql("SELECT 1 FROM bolsas WHERE id=? AND de=?", (a.bolsa[2:], u)).fetchall():
            raise Rebuig("No existe")
        return {"dias": [f[0] for f in self.sql("SELECT dia FROM dias WHERE bolsa=?", (a.bolsa,))]}
    def resumir(self, a, u):
        return f"Pedir el {a.dia} en {a.bolsa} (llevas {len(self.ver(a, u, None)['dias'])})"
    def pedir(self, a, u, clave):
        self.sql("SAVEPOINT s")
        try:
            self.ver(a, u, None)
            fila = (clave, a.bolsa, str(a.dia), time.time())
            self.sql("INSERT OR IGNORE INTO dias VALUES (?, ?, ?, ?)", fila)
        except Exception:
            self.sql("ROLLBACK TO s")
            raise
        finally:
            self.sql("RELEASE s")
        return {"dias": [a.dia]}
def crear_eines(db):
    v = Vacaciones(db)
    return [Eina("ver", "Muestra los días pedidos.", Bolsa, Dias, v.ver, None),
            Eina("pedir", "Pide un día de vacaciones.", Pedir, Dias, v.pedir, v.resumir)]
""",
    ),
    right(
        "rows by name, a test through the read tool",
        '''
DOMINI = "Un moneder de cafè: recarregar-lo cobra diners, i per això cal un sí."
def donar_d_alta(db, usuari):
    db.row_factory = sqlite3.Row
    db.executescript("""CREATE TABLE IF NOT EXISTS m (id, qui, saldo);
                        CREATE TABLE IF NOT EXISTS claus (clau, json);""")
    id = 1000 + db.execute("SELECT count(*) FROM m").fetchone()[0]
    db.execute("INSERT INTO m VALUES (?, ?, 0)", (id, usuari))
    return {"id": id}, {"id": id, "euros": 2.5}
class Quin(Arguments):
    id: int
class Recarrega(Quin):
    euros: float
class Moneder(BaseModel):
    saldo: float
def crear_eines(db):
    def veure(a, u, _=None):
        if f := db.execute("SELECT * FROM m WHERE id = ? AND qui = ?", (a.id, u)).fetchone():
            return dict(f)
        raise Rebuig(f"{u} no té el moneder {a.id}.")
    def recarregar(a, u, clau):
        cur = db.cursor()
        cur.execute("BEGIN")
        try:
            veure(a, u)
            if not (f := cur.execute("SELECT json FROM claus WHERE clau = ?", [clau]).fetchone()):
                cur.execute("UPDATE m SET saldo = saldo + ? WHERE id = ?", (a.euros, a.id))
                f = [json.dumps(veure(a, u))]
                cur.execute("INSERT INTO claus VALUES (?, ?)", (clau, f[0]))
            db.commit()
        except BaseException:
            db.rollback()
            raise
        return json.loads(f[0])
    resum = lambda a, u: f"Posar {a.euros:.2f} € al moneder #{veure(a, u)['id']}."
    return [Eina("saldo", "Diu el saldo del moneder.", Quin, Moneder, veure, None),
            Eina("recarregar", "Hi posa diners.", Recarrega, Moneder, recarregar, resum)]
def provar(db, demanar, clicar):
    for nom, qui, si in [("a", "a", False), ("b", "a", True), ("c", "c", True)]:
        lectura, escriptura = donar_d_alta(db, nom)
        saldo = lambda: crear_eines(db)[0].executar(Quin(**lectura), nom, None)["saldo"]
        id = demanar(nom, escriptura)
        assert id is not None and saldo() == 0
        clicar(qui, id, si)
        assert saldo() == (2.5 if nom == "c" else 0)
''',
    ),
    right(
        "deletes a row, with a trigger",
        TEST,
        '''
def donar_d_alta(db, usuari):
    db.executescript("""
        CREATE TABLE IF NOT EXISTS albums (nom PRIMARY KEY, amo);
        CREATE TABLE IF NOT EXISTS fotos (album, foto);
        CREATE TABLE IF NOT EXISTS ordres (clau PRIMARY KEY, album, foto);
        CREATE TRIGGER IF NOT EXISTS fer AFTER INSERT ON ordres BEGIN
            DELETE FROM fotos WHERE album = NEW.album AND foto = NEW.foto; END;""")
    album = uuid.uuid4().hex[:8]
    db.execute("INSERT INTO albums VALUES (?, ?)", (album, usuari))
    db.executemany("INSERT INTO fotos VALUES (?, ?)", [(album, "mar"), (album, "neu")])
    return {"album": album}, {"album": album, "foto": "mar"}
class Album(Arguments):
    album: str
class Foto(Album):
    foto: str
class Fotos(BaseModel):
    fotos: list[str]
def crear_eines(db):
    def fotos(a, u, clau=None):
        if not db.execute("SELECT 1 FROM albums WHERE nom=? AND amo=?", (a.album, u)).fetchone():
            raise Rebuig("No hi és.")
        return {"fotos": [f[1] for f in db.execute("SELECT * FROM fotos") if f[0] == a.album]}
    def resumir(a, u):
        if a.foto not in fotos(a, u)["fotos"]:
            raise Rebuig("La foto no hi és.")
        return "Esborrar " + json.dumps(a.model_dump())
    def esborrar(a, u, clau):
        if not db.execute("SELECT 1 FROM ordres WHERE clau = ?", (clau,)).fetchone():
            resumir(a, u)
            db.execute("INSERT INTO ordres VALUES (?, ?, ?)", (clau, a.album, a.foto))
        return {"fotos": [a.foto]}
    return [Eina("fotos", "Llista les fotos d'un àlbum.", Album, Fotos, fotos, None),
            Eina("esborrar", "Esborra una foto.", Foto, Fotos, esborrar, resumir)]
''',
    ),
]
WRONG = wrong(
    PLAIN,
    ("creates tables if missing", "IF NOT EXISTS fets", "fets"),
    ("the read asks no approval", "llegir, None)", 'llegir, lambda a, u: "Llegir")'),
    (
        "the read changes nothing",
        'return {"queden": fila[0]}',
        'db.execute("INSERT INTO fets VALUES (NULL, 0)"); return {"queden": fila[0]}',
    ),
    ("the write waits for a yes", "gastar, resumir)", "gastar, None)"),
    ("the others stay the same", 'WHERE id = ?", (queden, a.bo)', '", (queden,)'),
    ("the user's others stay the same", 'id = ?", (queden, a.bo)', 'usuari = ?", (queden, usuari)'),
    ("every value in the summary", "{a.sessions} sessions", "sessions"),
    ("the resource in the summary", "del bo {a.bo}", "del bo"),
    ("the real value in the summary", "{a.sessions} sessions", "3 sessions"),
    ("exactly the same error", '"No trobo el bo."', '"No és teu." if fila else "No trobo el bo."'),
    ("looks when summarising", "        llegir(a, usuari)\n", ""),
    (
        "looks when executing",
        'llegir(a, usuari)["queden"]',
        'db.execute("SELECT queden FROM bons WHERE id = ?", (a.bo,)).fetchone()[0]',
    ),
    ("the same key, the same result", 'return {"queden": fet[0]}', "return llegir(a, usuari)"),
    ("the same key is no error", 'return {"queden": fet[0]}', 'raise Rebuig("Ja està fet.")'),
    ("a new key is a new action", "        with db:", '        clau = f"{a}"\n        with db:'),
    ("all or nothing", '            db.execute("BEGIN IMMEDIATE")\n', ""),
    (
        "all or nothing, key included",
        '            db.execute("INSERT INTO fets',
        '            db.commit()\n            db.execute("INSERT INTO fets',
    ),
    ("catches another user's click", "    assert abans == list(db.iterdump())\n", ""),
    ("catches never writing", "    assert list(db.iterdump()) != abans\n", ""),
    (
        "catches a no taken for a yes",
        "False)\n    assert list(db.iterdump()) == abans",
        "False)\n    abans = list(db.iterdump())",
    ),
)
