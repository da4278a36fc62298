-- Una fila per a cada crida que ha escrit, o que potser ho ha fet.
CREATE TABLE IF NOT EXISTS escriptures (
    crida TEXT PRIMARY KEY,      -- l'empremta de la crida
    usuari TEXT NOT NULL,
    eina TEXT NOT NULL,
    accio TEXT NOT NULL,         -- l'empremta de qui fa què
    clau TEXT NOT NULL,          -- la que rep el servei
    final TEXT,                  -- el resultat, en JSON; NULL mentre no sabem si s'ha fet
    en_curs_fins REAL NOT NULL,  -- després d'aquesta hora, ja no l'espera ningú
    moment REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS per_clau ON escriptures (usuari, clau);
CREATE INDEX IF NOT EXISTS per_accio ON escriptures (accio, moment);
CREATE INDEX IF NOT EXISTS obertes ON escriptures (usuari, eina, moment) WHERE final IS NULL;

-- Una fila per a cada crida que s'ha preguntat a una persona.
CREATE TABLE IF NOT EXISTS confirmacions (
    id TEXT PRIMARY KEY,
    crida TEXT NOT NULL UNIQUE,
    usuari TEXT NOT NULL,
    pendent TEXT NOT NULL,       -- el `Pendent`, en JSON
    aprovada INTEGER,            -- NULL fins que l'usuari decideix
    final TEXT,                  -- el resultat, en JSON, de l'acció aprovada
    moment REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS per_decidir ON confirmacions (usuari, moment) WHERE aprovada IS NULL;

-- La guarda no la toca: és per al bucle que la fa servir.
CREATE TABLE IF NOT EXISTS converses (
    id TEXT,
    usuari TEXT,
    versio INTEGER,
    estat TEXT,
    moment REAL,
    PRIMARY KEY (usuari, id)
);
