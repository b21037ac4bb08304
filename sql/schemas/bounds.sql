-- Published bounds and baselines.
-- case_position: The case's place in its suite, from 0. Null for the whole suite.
-- baseline_ns: The time that scores are measured from.
-- bound_method: The source's name and _published.
create table bounds (
    workload_digest varchar not null, case_position integer, baseline_ns double, bound_ns double,
    bound_method varchar not null
);
