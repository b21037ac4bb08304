-- A board's entries, as its site showed them.
-- latency_ns: The time that the site showed.
create table published_entries (
    record_id bigint not null, version_id integer not null, last_version_id integer not null,
    source varchar not null, board varchar not null, division varchar not null,
    submission_id varchar, author_key varchar, author varchar, latency_ns double, sol_score double,
    submitted_at timestamptz
);
