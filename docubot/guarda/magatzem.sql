-- Les mateixes taules per a SQLite i per a PostgreSQL.

-- Una fila per a cada crida que ha escrit, o que potser ho ha fet.
CREATE TABLE IF NOT EXISTS escriptures (
    crida TEXT PRIMARY KEY,                  -- l'empremta de la crida
    usuari TEXT NOT NULL,
    eina TEXT NOT NULL,
    accio TEXT NOT NULL,                     -- l'empremta de qui fa què
    clau TEXT NOT NULL,                      -- la que rep el servei
    final TEXT,                              -- el resultat, en JSON, o NULL si no el sabem
    en_curs_fins DOUBLE PRECISION NOT NULL,  -- després d'aquesta hora, ja no l'espera ningú
    moment DOUBLE PRECISION NOT NULL,
    linia TEXT,                              -- la del registre, per si el procés mor abans
    generats TEXT NOT NULL                   -- els valors de cada `default_factory`, en JSON
);
CREATE INDEX IF NOT EXISTS per_clau ON escriptures (usuari, clau);
CREATE INDEX IF NOT EXISTS per_accio ON escriptures (accio, moment);
CREATE INDEX IF NOT EXISTS obertes ON escriptures (usuari, eina, moment) WHERE final IS NULL;

-- Una fila per a cada intent d'escriptura que ha passat del temps límit i encara corre.
CREATE TABLE IF NOT EXISTS endarrerides (
    id TEXT PRIMARY KEY,
    usuari TEXT NOT NULL,
    client TEXT NOT NULL,
    eina TEXT NOT NULL,
    clau TEXT NOT NULL,
    viva_fins DOUBLE PRECISION NOT NULL,     -- el seu procés la va allargant
    moment DOUBLE PRECISION NOT NULL
);

-- Una fila per a cada crida que s'ha preguntat a una persona.
CREATE TABLE IF NOT EXISTS confirmacions (
    id TEXT PRIMARY KEY,
    crida TEXT NOT NULL UNIQUE,
    usuari TEXT NOT NULL,
    pendent TEXT NOT NULL,                   -- el `Pendent`, en JSON
    aprovada INTEGER,                        -- NULL fins que l'usuari decideix
    final TEXT,                              -- el resultat, en JSON, de l'acció aprovada
    moment DOUBLE PRECISION NOT NULL,
    caduca DOUBLE PRECISION NOT NULL,        -- 0 quan algú ja l'ha vista caducada
    client TEXT,                             -- el de l'usuari, quan se li va preguntar
    generats TEXT NOT NULL                   -- els valors de cada `default_factory`, en JSON
);
CREATE INDEX IF NOT EXISTS per_decidir ON confirmacions (usuari, caduca) WHERE aprovada IS NULL;

-- La guarda no la toca: és per al bucle que la fa servir.
CREATE TABLE IF NOT EXISTS converses (
    id TEXT,
    usuari TEXT,
    versio INTEGER,
    estat TEXT,
    moment DOUBLE PRECISION,
    PRIMARY KEY (usuari, id)
);
