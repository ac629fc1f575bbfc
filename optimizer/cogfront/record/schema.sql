-- Format 1. A `message` is a protobuf message of the contract.
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- the study as JSON, its id, budgets, versions

CREATE TABLE theories (
    name TEXT PRIMARY KEY,
    plan TEXT,      -- JSON: the model's name, version and parameters as the study uses them
    standing BLOB,  -- a Checkpoint: the front and the totals
    stopped TEXT    -- why the theory cannot go on, if it cannot
);

CREATE TABLE searches (
    name TEXT PRIMARY KEY,
    answered INTEGER NOT NULL,  -- events that the optimizer has answered
    budgets INTEGER NOT NULL,   -- how many of the study's budgets have been told or skipped
    converged INTEGER NOT NULL
);
CREATE TABLE checkpoints (search TEXT PRIMARY KEY, position INTEGER NOT NULL, message BLOB NOT NULL);
-- What each search was told: a budget, or the scores of a round.
CREATE TABLE events (
    search TEXT, position INTEGER, budget INTEGER, round INTEGER, PRIMARY KEY (search, position)
) WITHOUT ROWID;

CREATE TABLE rounds (search TEXT, round INTEGER, message BLOB NOT NULL, PRIMARY KEY (search, round));

-- The answer for genotypes [first_genotype, end_genotype) x runs [first_run, end_run) of a batch on an experiment.
CREATE TABLE blocks (
    search TEXT, round INTEGER, batch INTEGER, experiment TEXT,
    first_genotype INTEGER, end_genotype INTEGER, first_run INTEGER, end_run INTEGER,
    has_failures INTEGER NOT NULL,
    message BLOB NOT NULL
);
CREATE INDEX blocks_by_round ON blocks (search, round);
CREATE INDEX failed_blocks ON blocks (search, round) WHERE has_failures;

-- One row for each theory of a search in each finished round.
CREATE TABLE history (
    theory TEXT, round INTEGER, stage TEXT NOT NULL,
    evaluations INTEGER NOT NULL,  -- so far
    count INTEGER NOT NULL,        -- genotypes in this round
    best BLOB NOT NULL,            -- each criterion's lowest score on the theory's front: little-endian 64-bit floats
    PRIMARY KEY (theory, round)
) WITHOUT ROWID;
