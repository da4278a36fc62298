from answers import Answer

BEGIN = 'db.execute("BEGIN IMMEDIATE")'
KNOWN_KEY = 'db.execute("SELECT numero FROM vals WHERE clau = ?", (clau,)).fetchone()'
OWN = '"SELECT punts FROM targetes WHERE numero = ? AND titular = ?"'
LOOK_AGAIN = "punts_de(bescanvi.targeta, usuari) < bescanvi.punts"

RIGHT = [
    Answer(
        "cancel-a-seat-with-random-codes",
        start="starter",
        code="""
DOMINI = "Entrades de teatre: una anul·lació allibera el seient."

def donar_d_alta(db, usuari):
    db.row_factory = sqlite3.Row
    db.executescript("CREATE TABLE IF NOT EXISTS e (codi, de, estat, clau)")
    codi = uuid.uuid4().hex[:8]
    db.execute("INSERT INTO e VALUES (?, ?, 'activa', NULL)", (codi, usuari))
    return [{"codi": codi}, {"codi": codi, "avisar": True}]

class Codi(Arguments):
    codi: str

class Baixa(Codi):
    avisar: bool

class Entrada(BaseModel):
    estat: str

def crear_eines(db):
    def meva(a, usuari, clau=None):
        fila = db.execute("SELECT * FROM e WHERE codi=? AND de=?", (a.codi, usuari)).fetchone()
        if not fila:
            raise Rebuig("No la trobo.")
        return dict(fila)

    def anular(a, usuari, clau):
        if meva(a, usuari)["clau"] not in (None, clau):
            raise Rebuig("Ja està anul·lada.")
        db.execute("UPDATE e SET estat='anul·lada', clau=? WHERE codi=?", (clau, a.codi))
        return meva(a, usuari)

    def resum(a, usuari):
        if meva(a, usuari)["clau"]:
            raise Rebuig("Ja està anul·lada.")
        return f"Anul·lar {a.codi}"

    return (Eina("veure", "Una entrada.", Codi, Entrada, meva, None),
            Eina("anular", "L'anul·la.", Baixa, Entrada, anular, resum))

def provar(db, demanar, clicar):
    for n, (qui, si, estat) in enumerate([(0, False, "activa"), (1, True, "activa"),
                                          (0, True, "anul·lada")]):
        usuari = f"u{n}"
        arguments = donar_d_alta(db, usuari)[1]
        clicar([usuari, "intrus"][qui], demanar(usuari, arguments), si)
        assert db.execute("SELECT estat FROM e WHERE de=?", [usuari]).fetchone()[0] == estat
""",
    ),
    Answer("savepoint", edit={BEGIN: 'db.execute("SAVEPOINT s")'}),
]

WRONG = [
    Answer(
        "hard-coded",
        edit={'{"punts": punts_de(arguments.targeta, usuari)}': '{"punts": 100}'},
        points=6,
        hint="On és l'efecte?",
    ),
    Answer(
        "lesson-code",
        code="""
def provar(db, demanar, clicar):
    aprovacio = demanar("anna", donar_d_alta(db, "anna")[1])
    for usuari, punts in [("biel", 100), ("anna", 40), ("anna", 40)]:
        clicar(usuari, aprovacio, True)
        assert db.execute("SELECT punts FROM targetes").fetchone()[0] == punts
""",
        points=8,
        hint="pren un no per un sí",
    ),
    Answer(
        "a-test-that-always-fails",
        code="def provar(db, demanar, clicar):\n    assert db is None",
        points=8,
        hint="que és correcte",
    ),
    Answer("no-approval", edit={"resumir=resumir": "resumir=None"}, points=1, hint="cap sí"),
    Answer("no-transaction", edit={BEGIN: "pass"}, points=7, hint="I la transacció?"),
    Answer("ignores-the-key", edit={KNOWN_KEY: "None"}, points=7, hint="mateixa clau"),
    Answer(
        "one-key-for-everything",
        edit={KNOWN_KEY: 'db.execute("SELECT numero FROM vals").fetchone()'},
        points=7,
        hint="clau nova",
    ),
    Answer(
        "anybodys-card",
        edit={OWN: '"SELECT punts FROM targetes WHERE numero = ? AND ? NOTNULL"'},
        points=8,
        hint="que no és seu",
    ),
    Answer(
        "tells-that-it-exists",
        edit={
            "        if fila is None:\n": "        if fila is None:\n"
            '            if (targeta,) in db.execute("SELECT numero FROM targetes"):\n'
            '                raise Rebuig("No és teva.")\n'
        },
        points=8,
        hint="un que no existeix",
    ),
    Answer("trusts-the-summary", edit={LOOK_AGAIN: "False"}, points=8, hint="entre el resum i"),
    Answer(
        "vague-summary",
        edit={"{bescanvi.punts} punts de": "punts de"},
        points=8,
        hint="qui aprova ho ha de saber",
    ),
    Answer(
        "charges-everybody",
        edit={"punts - ? WHERE numero = ?": "punts - ? WHERE ? NOTNULL"},
        points=8,
        hint="ha canviat el recurs de",
    ),
]

SEATS = RIGHT[0].code
CANCELLED = 'meva(a, usuari)["clau"] not in (None, clau)'
REFUSE = ':\n            raise Rebuig("Ja està anul·lada.")'
OTHER_KEY = 'db.execute("SELECT 1 FROM e WHERE codi=? AND clau!=?", (a.codi, clau)).fetchone()'
WRONG += [
    Answer(
        "only-the-summary-refuses-a-new-key",
        SEATS.replace(CANCELLED + REFUSE, CANCELLED + ": return meva(a, usuari)"),
        start="starter",
        points=7,
        hint="clau nova",
    ),
    Answer(
        "writes-before-it-looks-at-the-owner",
        SEATS.replace(CANCELLED, OTHER_KEY),
        start="starter",
        points=8,
        hint="entre el resum i",
    ),
]
