-- Every row of every summary. Only closed, datacenter, language-model throughput is in scope.
-- rejects: a result that is out of scope, malformed or repeated, or of an unknown round or benchmark
with rounds(round, observed_at) as (
    values
        ('v4.1', '2024-08-28T00:00:00Z'), ('v5.0', '2025-04-02T00:00:00Z'),
        ('v5.1', '2025-09-04T19:30:14Z'), ('v6.0', '2026-03-26T19:39:54Z')
),

typed as (
    select
        record_id, version_id, last_version_id, record,
        record ->> 'version' as round,
        as_name(record ->> 'ID') as entry_id,
        record ->> 'Model' as model,
        regexp_replace(snake_case(record ->> 'Scenario'), '^[^a-z]+', '') as scenario,
        as_name(regexp_replace(trim(record ->> 'Accelerator'), '\s*\(x\d+\)$', '')) as accelerator,
        nullif(as_count(record ->> 'a#'), 0) as per_node,
        nullif(as_count(coalesce(as_name(record ->> 'Nodes'), '1')), 0) as nodes,
        as_amount(record ->> 'Performance_Result') as value
    from raw_records
),

judged as (
    select
        typed.*, observed_at, model_title, dataset, quality_policy, ttft_ms, tpot_ms, request_ms,
        concat_ws('/', round, entry_id, model, scenario) as row_key,
        coalesce(
            if_not_object(record),
            case
                when (record ->> 'Category') is distinct from 'closed'
                    then rejected('OUT_OF_SCOPE', concat('the category is ', record ->> 'Category', ', not closed'))
                when (record ->> 'Suite') is distinct from 'datacenter'
                    then rejected('OUT_OF_SCOPE', concat('the suite is ', record ->> 'Suite', ', not datacenter'))
                when (record ->> 'Performance_Units') is distinct from 'Tokens/s'
                    then rejected(
                        'OUT_OF_SCOPE', concat(model, ' is in ', record ->> 'Performance_Units', ', not Tokens/s')
                    )
                when accelerator is null or accelerator = 'N/A' or per_node is null
                    then rejected('OUT_OF_SCOPE', 'it names no accelerator or no count of them')
                when observed_at is null then rejected('UNKNOWN_ROUND', concat('the round ', round, ' is not known'))
                -- It counts tokens, so it is in scope, but its dataset and latency bounds would be a guess.
                when model_title is null
                    then rejected(
                        'UNKNOWN_BENCHMARK', concat(model, ' ', scenario, ' is not a known language-model benchmark')
                    )
            end,
            if_missing('ID', entry_id, true),
            if_missing('Submitter', as_name(record ->> 'Submitter'), true),
            if_malformed('Nodes', record ->> 'Nodes', nodes),
            if_missing('Performance_Result', record ->> 'Performance_Result', value)
        ) as rejection
    from typed left join rounds using (round) left join serving_benchmarks using (model, scenario)
)

from with_repeats_rejected('judged')
