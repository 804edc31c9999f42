-- Version 1. Later versions only add tables and columns.
CREATE TABLE till_schema (version integer NOT NULL);
INSERT INTO till_schema VALUES (1);

CREATE TABLE till_runs (
    run_id text PRIMARY KEY,
    kind text NOT NULL,
    title text NOT NULL,
    model text NOT NULL,
    session text,
    status text NOT NULL,
    outcome text,
    started timestamptz NOT NULL,
    elapsed_ms bigint NOT NULL,
    revisions bigint NOT NULL,
    model_calls bigint NOT NULL,
    tool_calls bigint NOT NULL,
    input_tokens bigint NOT NULL,
    cache_read_tokens bigint NOT NULL,
    output_tokens bigint NOT NULL,
    cost_usd double precision
);
CREATE INDEX ON till_runs (started);

CREATE TABLE till_events (
    run_id text REFERENCES till_runs ON DELETE CASCADE,
    seq bigint,
    time timestamptz NOT NULL,
    span text NOT NULL,
    agent text,
    type text NOT NULL,
    data jsonb NOT NULL,
    PRIMARY KEY (run_id, seq)
);

CREATE TABLE till_handoffs (
    run_id text REFERENCES till_runs ON DELETE CASCADE,
    seq bigint,
    time timestamptz NOT NULL,
    from_agent text,
    to_agent text NOT NULL,
    task text NOT NULL,
    PRIMARY KEY (run_id, seq)
);

CREATE TABLE till_evals (
    eval_id text PRIMARY KEY,
    started timestamptz NOT NULL,
    golden text NOT NULL,
    model text NOT NULL,
    right_count integer NOT NULL,
    missed_count integer NOT NULL,
    wrong_count integer NOT NULL,
    cost_usd double precision,
    summary jsonb NOT NULL
);

CREATE TABLE till_eval_scores (
    eval_id text REFERENCES till_evals ON DELETE CASCADE,
    case_id text,
    repeat integer,
    kind text NOT NULL,
    question text NOT NULL,
    verdict text NOT NULL,
    reason text,
    judge_passed boolean,
    trajectory double precision,
    elapsed_ms bigint NOT NULL,
    cost_usd double precision,
    run_id text NOT NULL,
    PRIMARY KEY (eval_id, case_id, repeat)
);
