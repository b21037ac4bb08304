-- Which results are ranked, and which of two is better. Attempts, runs and timings all go by these.

-- Null for a result that takes part in ranks.
create temp macro ineligible_reason_of(status, is_disqualified, is_withdrawn, has_value, has_direction, latency_ns) as
    case
        when status <> 'passed' then 'STATUS_' || upper(status)
        when is_disqualified then 'DISQUALIFIED'
        when is_withdrawn then 'WITHDRAWN'
        when not has_value then 'MISSING_PRIMARY_METRIC'
        when not has_direction then 'UNKNOWN_METRIC'
        when latency_ns < 100 then 'IMPLAUSIBLE'
    end;

-- A value turned so that lower is better. Turning a cost gives the value back.
create temp macro cost_of(value, higher_is_better) as case when higher_is_better then -value else value end;

create temp macro ranking_rule_of(metric, higher_is_better) as
    case higher_is_better when true then 'highest_' when false then 'lowest_' end || metric;

-- The gap that two runs of one code seldom exceed: three times the median gap is two standard deviations. Few repeats
-- may agree by luck, so they give a wider estimate, and never one of 0.
create temp macro noise_from(median_spread, repeats) as
    greatest(exp(3 * least(median_spread, 1) * (1 + 2 / repeats)) - 1, 0.05 / sqrt(repeats), 0.005);
