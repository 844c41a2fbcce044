"""The store's tables, and the steps from each released format to the next."""

FORMAT = 3
TABLES_OF_EVERY_FORMAT = {"runs", "episodes", "requests", "calls"}
NO_RUN = 0  # in `calls`, for a cached answer whose run was deleted

# With AUTOINCREMENT a deleted run's id is not given out again, so nothing can be taken for another run's.
_RUNS = """(
    id INTEGER PRIMARY KEY AUTOINCREMENT, ref TEXT NOT NULL UNIQUE, name TEXT UNIQUE, created TEXT NOT NULL,
    plan TEXT NOT NULL, standing TEXT NOT NULL, audit TEXT, parent INTEGER REFERENCES runs
)"""

_NEW_IN_2 = [
    """CREATE TABLE studies (
    id INTEGER PRIMARY KEY, ref TEXT NOT NULL UNIQUE, name TEXT UNIQUE, created TEXT NOT NULL,
    after_run INTEGER NOT NULL, arms TEXT NOT NULL, design TEXT NOT NULL
)""",
    """CREATE TABLE versions (
    run INTEGER NOT NULL REFERENCES runs, player TEXT NOT NULL, version TEXT NOT NULL,
    PRIMARY KEY (run, player)
)""",
    "CREATE INDEX runs_by_parent ON runs (parent)",
    "CREATE INDEX calls_by_run ON calls (run, site)",
    "CREATE INDEX cache ON calls (request, source, version, site) WHERE used AND answers NOTNULL",
]

_NEW_IN_3 = [
    "ALTER TABLE runs ADD COLUMN reuse_key BLOB",
    "CREATE INDEX runs_by_reuse_key ON runs (reuse_key) WHERE reuse_key NOTNULL",
    "CREATE INDEX versions_by_version ON versions (version)",
    "ALTER TABLE calls ADD COLUMN reply TEXT",
    """CREATE TABLE artifacts (
    key TEXT PRIMARY KEY, run INTEGER REFERENCES runs, value BLOB NOT NULL
)""",
    """CREATE TABLE dependencies (
    game TEXT NOT NULL, state TEXT NOT NULL, path BLOB NOT NULL, signature TEXT NOT NULL,
    PRIMARY KEY (game, state, path, signature)
) WITHOUT ROWID""",
]

SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE runs {_RUNS};
CREATE TABLE episodes (
    run INTEGER NOT NULL REFERENCES runs, number INTEGER NOT NULL, score REAL, won INTEGER NOT NULL,
    ending TEXT NOT NULL, fingerprint BLOB NOT NULL, tally BLOB NOT NULL, decisions BLOB NOT NULL,
    PRIMARY KEY (run, number)
);
CREATE TABLE requests (digest BLOB PRIMARY KEY, questions BLOB NOT NULL);
CREATE TABLE calls (
    id INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES runs,
    source BLOB NOT NULL, request BLOB NOT NULL, site TEXT NOT NULL, used INTEGER NOT NULL,
    version TEXT, answers BLOB, problem TEXT,
    input_tokens INTEGER NOT NULL, output_tokens INTEGER NOT NULL, cost REAL, list_cost REAL,
    latency REAL NOT NULL, role TEXT NOT NULL DEFAULT ''
);
{";".join([*_NEW_IN_2, *_NEW_IN_3])};
PRAGMA user_version = {FORMAT};
COMMIT;
"""

UPGRADES = {  # to the next format
    1: [
        "ALTER TABLE calls ADD COLUMN role TEXT NOT NULL DEFAULT ''",
        f"CREATE TABLE new_runs {_RUNS}",
        "INSERT INTO new_runs SELECT * FROM runs",
        "DROP TABLE runs",
        "ALTER TABLE new_runs RENAME TO runs",
        "DROP INDEX calls_by_request",
        "DROP INDEX calls_by_run",
        *_NEW_IN_2,
    ],
    2: _NEW_IN_3,
}
