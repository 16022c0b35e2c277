-- One row.
CREATE TABLE IF NOT EXISTS state (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    model      TEXT    NOT NULL DEFAULT '', -- the digest of the model that made the vectors
    epoch      TEXT    NOT NULL DEFAULT '', -- the catalog whose rows are in turns
    level      INTEGER NOT NULL DEFAULT 0,  -- every change of that catalog up to this one has been followed
    generation TEXT    NOT NULL             -- changes whenever turns starts over
);
INSERT OR IGNORE INTO state (id, generation) VALUES (1, hex(randomblob(8)));

-- The vectors of an outline, one after another, under the hash of its text. The text itself is not kept here.
CREATE TABLE IF NOT EXISTS outlines (
    key       INTEGER NOT NULL UNIQUE,
    has_error INTEGER NOT NULL,
    vectors   BLOB    NOT NULL
);

-- The outline that each turn had at one of its changes. Ids only grow, so a reader can ask for what is new.
CREATE TABLE IF NOT EXISTS turns (
    id  INTEGER PRIMARY KEY AUTOINCREMENT,
    row INTEGER NOT NULL UNIQUE,
    seq INTEGER NOT NULL,
    key INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS turns_by_seq ON turns (seq, row);
CREATE INDEX IF NOT EXISTS turns_by_key ON turns (key);
