CREATE TABLE clients (id INTEGER PRIMARY KEY, nom TEXT NOT NULL, pla TEXT NOT NULL);
INSERT INTO clients VALUES (1, 'Estudi Tramuntana', 'Equip'), (2, 'Tallers Garbí', 'Empresa');

CREATE TABLE projectes (
    client INTEGER NOT NULL REFERENCES clients,
    nom TEXT NOT NULL,
    estat TEXT NOT NULL,
    tasques_obertes INTEGER NOT NULL DEFAULT 0,
    tasques_completades INTEGER NOT NULL DEFAULT 0,
    responsable TEXT,
    data_lliurament TEXT,
    PRIMARY KEY (client, nom)
);
INSERT INTO projectes VALUES
    (1, 'Atlas',   'actiu',      57, 143, 'Laia Ferrer', '2027-06-30'),
    (1, 'Boreal',  'en pausa',   12,  31, 'Marc Vidal',  '2027-09-15'),
    (1, 'Cierzo',  'finalitzat',  0,  88, 'Núria Soler', '2026-11-20'),
    (2, 'Migjorn', 'actiu',     204, 519, 'Oriol Camps', '2027-04-01'),
    (2, 'Xaloc',   'actiu',      19,   6, 'Aina Roca',   '2027-12-10');
