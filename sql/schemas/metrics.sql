-- Metrics that reference/known_metrics.sql lacks. One that another source defines otherwise fails the build.
-- metric: Its name, in lower case.
-- unit: The unit that its values are kept in.
-- higher_is_better: Its direction. Null if that is not known, which leaves its results unranked.
create table metrics (
    metric varchar not null, unit varchar not null, higher_is_better boolean
);
