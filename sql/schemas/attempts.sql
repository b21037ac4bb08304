-- Each upstream evaluation. The macro latest_rows gives the columns from load_id to is_private.
-- grain: attempt_key
-- upstream_status: The upstream's own word for the status.
-- author_key: Identifies the author within a source. Null where the origin has only a name.
-- latency_ns: The time that the board shows, in nanoseconds.
-- standing_score: What the board ranks by, as its ranking_rule says. By default score_seconds.
-- is_contending: Whether it is the kind of attempt that its board ranks.
-- is_measured: It has a value, on a board that ranks nobody.
-- error_text: What the upstream says went wrong, through shortened().
-- counts_for_failure_rate: False where the origin leaves out failures, or cannot tell them.
-- answers_to_site: Its board's site shows every author's lowest time, and so can rule it out.
-- may_be_secret: The origin mixes in, unmarked, runs that the site does not rank.
-- has_unknown_mode: The build should warn of its mode.
-- disqualified_seen_at: The load that first showed it disqualified. Null unless it is.
-- disqualification_reason: The upstream's reason.
-- disqualified_at: When the upstream says that it did.
-- labels: Details outside the identity.
-- known_as: Other names under which a second-hand origin may have it.
-- duplicate_of: Names that mark it as a copy of an attempt from a better origin, as an equal attempt_key does.
-- yields_to_source: Its identity is not ours, so it is dropped if its source has public rows.
-- vouched_at: For a second-hand attempt: a complete listing of its board that is later than this withdraws it.
create table attempts (
    attempt_key varchar not null, source varchar not null, board varchar not null, division varchar,
    submission_id varchar, mode varchar, status varchar not null, upstream_status varchar, submitted_at timestamptz,
    author_key varchar, author varchar,
    score_seconds double, latency_ns double, sol_score double, standing_score double,
    is_contending boolean default false, counts_for_failure_rate boolean default true,
    answers_to_site boolean default false, may_be_secret boolean default false, has_unknown_mode boolean default false,
    disqualified_seen_at timestamptz, disqualification_reason varchar, disqualified_at timestamptz,
    file_name varchar, code_sha256 varchar, code_key varchar, labels json,
    load_id varchar not null, first_seen_at timestamptz not null, last_seen_at timestamptz not null,
    withdrawn_at timestamptz, is_private boolean not null,
    known_as varchar[], duplicate_of varchar[], yields_to_source boolean default false, vouched_at timestamptz,
    is_measured boolean default false, is_skipped boolean default false, error_text varchar
);
