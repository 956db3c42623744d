CREATE TABLE records (
    session TEXT, owner TEXT, kind TEXT, key TEXT, value TEXT, at INT,
    PRIMARY KEY (session, owner, kind, key)
) WITHOUT ROWID;
CREATE TABLE journal (
    id INTEGER PRIMARY KEY, at INT, host TEXT, session TEXT, agent TEXT, kind TEXT, tool TEXT, summary TEXT,
    fingerprint INT, verdict TEXT, rule TEXT, message TEXT, lifted TEXT, micros INT,
    failed INT, busy_from INT, busy_until INT, commits INT
);
