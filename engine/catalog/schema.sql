-- One row. The epoch changes when the catalog is remade, and seq with every change.
CREATE TABLE state (
    epoch    TEXT    NOT NULL,
    seq      INTEGER NOT NULL DEFAULT 0,
    marks    TEXT    NOT NULL DEFAULT '', -- the revision of the marks files that was applied
    program  TEXT    NOT NULL DEFAULT '', -- the version that last tried the files with faults
    complete INTEGER NOT NULL DEFAULT 0   -- every archive has been read at least once
);

-- The source files that exist, as last read.
CREATE TABLE files (
    path      TEXT PRIMARY KEY,
    size      INTEGER NOT NULL,
    mtime     INTEGER NOT NULL,
    workspace TEXT    NOT NULL,
    archive   TEXT    NOT NULL,
    status    TEXT    NOT NULL,
    problem   TEXT    NOT NULL,
    exclusion TEXT    NOT NULL,
    listed    TEXT    NOT NULL,
    warnings  TEXT    NOT NULL,
    ending    TEXT    NOT NULL,
    seq       INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX files_by_seq ON files (seq);

CREATE TABLE archives (
    folder   TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    session  TEXT    NOT NULL
) WITHOUT ROWID;
CREATE INDEX archives_by_session ON archives (session);

-- The archived files that give no turn, although their bytes are sound.
CREATE TABLE faults (
    folder  TEXT NOT NULL,
    path    TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (folder, path)
) WITHOUT ROWID;

-- The docs that the index had to leave out.
CREATE TABLE unindexed (
    row     INTEGER PRIMARY KEY,
    message TEXT NOT NULL
);

-- Hashes of merge links. A stale one only offers a needless candidate.
CREATE TABLE links (
    key    INTEGER NOT NULL,
    seeks  INTEGER NOT NULL,
    folder TEXT    NOT NULL,
    PRIMARY KEY (key, seeks, folder)
) WITHOUT ROWID;

CREATE TABLE sessions (
    id           TEXT PRIMARY KEY,
    seq          INTEGER NOT NULL,
    updated      INTEGER NOT NULL,
    workspace    TEXT    NOT NULL,
    named        INTEGER NOT NULL,
    archive_only INTEGER NOT NULL DEFAULT 0,
    stored       TEXT    NOT NULL -- chat.Session as JSON, without turns
);
CREATE INDEX sessions_by_seq ON sessions (seq);
CREATE INDEX sessions_by_workspace ON sessions (workspace, updated, id);
CREATE INDEX sessions_by_time ON sessions (updated);

-- Every id that a session has or had.
CREATE TABLE names (
    name    TEXT PRIMARY KEY,
    session TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX names_by_session ON names (session);

-- The workspaces of each session, and the files that hold turns of it.
CREATE TABLE places (
    session TEXT NOT NULL,
    kind    TEXT NOT NULL CHECK (kind IN ('workspace', 'file')),
    place   TEXT NOT NULL,
    PRIMARY KEY (session, kind, place)
) WITHOUT ROWID;

-- What the index follows: a row for each turn and each window. A removed one
-- stays as a tombstone. Its title, tags and notes have the marks applied.
CREATE TABLE docs (
    row   INTEGER PRIMARY KEY,
    seq   INTEGER NOT NULL,
    gone  INTEGER NOT NULL DEFAULT 0,
    title TEXT    NOT NULL DEFAULT '',
    tags  TEXT    NOT NULL DEFAULT '',
    notes TEXT    NOT NULL DEFAULT ''
);
CREATE INDEX docs_by_seq ON docs (seq);

CREATE TABLE turns (
    row           INTEGER PRIMARY KEY,
    session       TEXT    NOT NULL,
    id            TEXT    NOT NULL,
    digest        INTEGER NOT NULL,
    version       TEXT    NOT NULL,
    superseded    INTEGER NOT NULL,
    deleted       INTEGER NOT NULL,
    replayed      INTEGER NOT NULL,
    number        INTEGER NOT NULL,
    follows       TEXT    NOT NULL,
    time          INTEGER NOT NULL,
    seen          INTEGER NOT NULL,
    headline      TEXT    NOT NULL,
    model         TEXT    NOT NULL,
    response      TEXT    NOT NULL,
    type          TEXT    NOT NULL,
    answer_bytes  INTEGER NOT NULL,
    input_tokens  INTEGER,
    output_tokens INTEGER,
    cached_tokens INTEGER,
    cache_writes  INTEGER,
    credits       REAL,
    dollars       REAL,
    at_least      INTEGER NOT NULL,
    failed        INTEGER NOT NULL,
    billing       TEXT    NOT NULL, -- JSON
    branch        TEXT    NOT NULL,
    aliases       TEXT    NOT NULL, -- JSON
    tags          TEXT    NOT NULL  -- JSON: those written in the text
);
CREATE INDEX turns_by_session ON turns (session);
CREATE INDEX turns_by_time ON turns (time, id);
CREATE INDEX turns_by_seen ON turns (seen);
CREATE INDEX first_turns ON turns (headline, replayed, session) WHERE number = 1;
CREATE INDEX turns_by_response ON turns (response, session) WHERE response != '';

-- The turns that are copies, each with its original and the session of that.
CREATE TABLE copies (
    row      INTEGER PRIMARY KEY,
    session  TEXT    NOT NULL,
    original INTEGER NOT NULL,
    source   TEXT    NOT NULL
);
CREATE INDEX copies_by_session ON copies (session);
CREATE INDEX copies_by_source ON copies (source);

CREATE TABLE bodies (
    row  INTEGER PRIMARY KEY,
    turn BLOB NOT NULL -- chat.Turn as JSON, packed (body.go); empty if it is in pieces, which have negative rows (long_body.go)
);

CREATE TABLE outcomes (
    row     INTEGER PRIMARY KEY,
    outcome TEXT NOT NULL -- chat.Outcome as JSON
);

CREATE TABLE texts (
    row      INTEGER PRIMARY KEY,
    prompt   TEXT NOT NULL,
    answer   TEXT NOT NULL,
    edit     TEXT NOT NULL,
    command  TEXT NOT NULL,
    file     TEXT NOT NULL,
    thinking TEXT NOT NULL,
    output   TEXT NOT NULL
);

-- The files that each turn edited or read.
CREATE TABLE touches (
    row    INTEGER NOT NULL,
    path   TEXT    NOT NULL,
    edited INTEGER NOT NULL,
    read   INTEGER NOT NULL,
    PRIMARY KEY (row, path)
) WITHOUT ROWID;

-- Hashes of what each turn wrote and committed; see edit_keys.go.
CREATE TABLE edit_keys (
    key INTEGER NOT NULL,
    row INTEGER NOT NULL,
    PRIMARY KEY (key, row)
) WITHOUT ROWID;
CREATE INDEX edit_keys_by_row ON edit_keys (row);

CREATE TABLE marks (
    id      TEXT PRIMARY KEY,
    at      INTEGER NOT NULL,
    kind    TEXT    NOT NULL,
    session TEXT    NOT NULL,
    mark    TEXT    NOT NULL
) WITHOUT ROWID;
CREATE INDEX marks_by_session ON marks (session);
CREATE INDEX marks_by_kind ON marks (kind);

CREATE TABLE windows (
    id       TEXT PRIMARY KEY,
    row      INTEGER NOT NULL,
    started  INTEGER NOT NULL,
    closed   INTEGER NOT NULL,
    revision TEXT    NOT NULL,
    errors   INTEGER NOT NULL,
    stale    INTEGER NOT NULL, -- counts the changes that may not have reached its files
    stored   TEXT    NOT NULL
) WITHOUT ROWID;

CREATE TABLE members (
    session TEXT    NOT NULL,
    row     INTEGER NOT NULL,
    window  TEXT    NOT NULL,
    PRIMARY KEY (session, row, window)
) WITHOUT ROWID;
CREATE INDEX members_by_window ON members (window);
