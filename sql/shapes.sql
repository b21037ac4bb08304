-- The shapes that every source's staging ends in. A model fills the shape that it is named after, or those that its
-- header lists under `fills`; columns are matched by name and the rest stay null. Marts read them as staged_<shape>,
-- with `origin` and `precedence` added. Columns that reach a mart are described there.

create table operations (
    operation_digest varchar not null, operation_manifest varchar not null, operation varchar, description varchar,
    is_curated boolean default true
);

create table cohorts (
    comparison_key varchar not null, source varchar not null, operation_digest varchar not null,
    workload_digest varchar not null, workload_manifest varchar not null,
    protocol_digest varchar not null, protocol_manifest varchar not null,
    environment_digest varchar not null, environment_manifest varchar not null,
    metric varchar, unit varchar,
    statistic varchar  -- what the value really is, whatever the manifest calls it
);

create table implementations (
    implementation_digest varchar not null, implementation_manifest varchar not null, operation_digest varchar,
    implementation varchar, language varchar, licence varchar, file_name varchar, code_sha256 varchar,
    other_files struct(path varchar, code_sha256 varchar)[],
    made_from ubigint  -- from an incremental model: the hash of the row that it was made from
);

create table attempts (
    attempt_key varchar not null, source varchar not null, board varchar not null, division varchar,
    submission_id varchar, mode varchar, status varchar not null, upstream_status varchar, submitted_at timestamptz,
    author_key varchar,  -- null where the origin has only a name
    author varchar,
    score_seconds double, latency_ns double,
    standing_score double,  -- the SOL score that the board ranks by
    is_contending boolean default false,  -- whether it is the kind of attempt that its board ranks
    counts_for_failure_rate boolean default true,  -- false where the origin leaves out failures, or cannot tell them
    answers_to_site boolean default false,  -- its board's site shows every author's lowest time, and so can rule it out
    may_be_secret boolean default false,  -- the origin mixes in, unmarked, runs that the site does not rank
    has_unknown_mode boolean default false,
    disqualified_seen_at timestamptz, disqualification_reason varchar, disqualified_at timestamptz,
    file_name varchar, code_sha256 varchar, code_key varchar, labels json,
    load_id varchar not null, first_seen_at timestamptz not null, last_seen_at timestamptz not null,
    withdrawn_at timestamptz, is_private boolean not null,
    -- Across origins, an attempt is a duplicate of one with lower precedence that has its attempt_key, or that is
    -- known_as a name which it lists in duplicate_of.
    known_as varchar[], duplicate_of varchar[],
    yields_to_source boolean default false,  -- its identity is not ours, so it is dropped if its source has public rows
    vouched_at timestamptz  -- second-hand: withdrawn by a complete listing of its board that is later than this
);

create table runs (
    run_key varchar not null, attempt_key varchar not null, run_digest varchar not null,
    comparison_key varchar not null, implementation_digest varchar not null,
    status varchar not null, value double, observed_at timestamptz not null, evidence varchar default 'reported',
    case_index integer, mean_ns double, min_ns double, max_ns double, std_ns double, sample_count bigint,
    spread double,  -- a reported uncertainty other than a standard deviation, in the value's unit
    sol_score double, speedup double, cases_faster bigint, cases_total bigint, reference_latency_ns double,
    max_absolute_error double, max_relative_error double, is_skipped boolean default false,
    reported_ms double, made_from ubigint,
    run_manifest varchar  -- null if compact_run_manifest gives it back, or with reported_ms scored_run_manifest
);

create table boards (
    source varchar not null, board varchar not null, board_id varchar, deadline timestamptz, ranking_rule varchar,
    is_private boolean not null,
    is_licensed boolean default true,  -- false where this origin does not show that the source's terms cover the board
    input varchar  -- where it is not licensed, the input that holds its rows
);

-- When a board's results were read completely from the source's configured address. A listing that shows only its
-- newest rows says nothing of a submission with a lower id or an earlier time.
create table listings (
    source varchar not null, board varchar not null, listed_at timestamptz not null, lowest_id double,
    oldest_at timestamptz
);

-- Stretches of a board's history in which submissions may have been missed. Null for `after_at` means from its start.
create table gaps (source varchar not null, board varchar not null, after_at timestamptz, before_at timestamptz);

-- Names that several inputs now give different contents, so that a run which uses one is credited to none of them.
create table ambiguous_names (name varchar not null, inputs varchar not null);

-- Published bounds. The row without a case_position is the whole suite's.
create table bounds (workload_digest varchar not null, case_position integer, baseline_ns double, bound_ns double);

-- A board's entries, and the ranks that each has had. sql/raw.sql explains the ids.
create table published_entries (
    record_id bigint not null, version_id integer not null, last_version_id integer not null,
    source varchar not null, board varchar not null, division varchar not null,
    submission_id varchar, author_key varchar, author varchar, latency_ns double, sol_score double,
    submitted_at timestamptz
);
create table published_ranks (record_id bigint, rank integer, version_id integer, until_version_id integer);

create table serving_runs (
    run_key varchar not null, source varchar not null, run_digest varchar not null, run_manifest varchar not null,
    cohort_key varchar not null, model_manifest varchar not null, workload_manifest varchar not null,
    configuration_manifest varchar not null, stack_manifest varchar not null, is_inferred boolean, url varchar,
    load_id varchar not null, first_seen_at timestamptz not null, last_seen_at timestamptz not null,
    withdrawn_at timestamptz, is_private boolean not null
);

-- Filled by the runner: from raw, from every model named *_rows, and from code/techniques.sql.
create table loads (load_id varchar, loaded_at timestamptz, address varchar, is_private boolean, unchanged varchar[]);
create table inputs (
    version_id integer,  -- null unless the state is changed
    load_id varchar, input varchar, state varchar, note varchar, rows_landed bigint, previous_version_id integer,
    last_seen_at timestamptz, ended_at timestamptz
);
create table unusable_loads (load_id varchar, is_current boolean, row_count bigint, example varchar);
create table row_counts (version_id integer, rows_read bigint);
create table rejects (version_id integer, position bigint, locator varchar, reason varchar, detail varchar);
create table code (code_sha256 varchar, size_bytes bigint, line_count bigint, techniques varchar[]);
