-- The warehouse's tables, views and macros, over this snapshot's files. In this folder, with DuckDB 1.4 or later:
--     duckdb -init views.sql

-- Macros that the published views need. They are stored in the database too, so keep them valid in DuckDB 1.4.

-- A number as RFC 8785 writes it. to_json differs only in 100.0, 1e21 and -0.0.
create or replace macro json_number(x) as
    case
        when x = 0 then '0'
        when abs(x) < 1e15 and x = trunc(x) then x::bigint::varchar
        when abs(x) < 1e15 then to_json(x::double)::varchar
        else replace(regexp_replace(to_json(x::double)::varchar, '\.0$', ''), 'e', 'e+')
    end;

-- RFC 8785 wants lower-case hex in escapes. chr(1) cannot occur in JSON, so it can stand in for an escaped backslash.
create or replace macro lower_escapes(j) as
    replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(
        j, '\\', chr(1)),
        '\u000B', '\u000b'), '\u000E', '\u000e'), '\u000F', '\u000f'), '\u001A', '\u001a'), '\u001B', '\u001b'),
        '\u001C', '\u001c'), '\u001D', '\u001d'), '\u001E', '\u001e'), '\u001F', '\u001f'),
        chr(1), '\\');

create or replace macro json_text(s) as lower_escapes(to_json(s::varchar)::varchar);

create or replace macro iso_time(t) as strftime(make_timestamp(epoch_us(t)), '%Y-%m-%dT%H:%M:%S.%gZ');

-- The manifest of a run that holds nothing beyond these values: one timed case (mean_ns is set) or one score.
-- A million of them are hashed and none stored, so it is written out in canonical order instead of built and sorted.
-- The arguments that end in _json are already JSON text, since many runs share them.
create or replace macro compact_run_manifest(
    status, observed_at_iso, implementation_digest, workload_digest, protocol_digest, environment_digest,
    source_json, benchmark_json, submission_id, score_json, statistic, mean_ns, min_ns, max_ns, std_ns, sample_count
) as concat(
    '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"BenchmarkRun","spec":{"environmentDigest":"', environment_digest,
    '","implementationDigest":"', implementation_digest, '",',
    case
        when mean_ns is null then concat(
            '"measurements":[{"metric":"score","statistic":"', statistic, '","unit":"s","value":', score_json, '}],')
        when std_ns is not null then concat(
            '"measurements":[{"metric":"latency",', '"sampleCount":' || sample_count || ',',
            '"statistic":"std","unit":"ns","value":', json_number(std_ns), '}],')
    end,
    '"observedAt":"', observed_at_iso, '","protocolDigest":"', protocol_digest,
    '","sourceNative":{"benchmark":', benchmark_json, ',"externalId":"submission/', submission_id, '","metrics":{',
    concat_ws(',',
        '"best_ns":' || json_number(min_ns), '"leaderboard_score_s":' || score_json,
        '"mean_ns":' || json_number(mean_ns)),
    '},"source":', source_json, '},"status":"', status, '",',
    case when mean_ns is not null then concat(
        '"timing":{"latencyNs":{', '"maximum":' || round(max_ns)::bigint || ',', '"mean":', round(mean_ns)::bigint,
        ',"minimum":' || round(min_ns)::bigint, '},"primaryStatistic":"mean"', ',"samples":' || sample_count, '},')
    end,
    '"workloadDigest":"', workload_digest, '"}}'
);

-- The same for a run that holds a suite's latency, with a score and counts of its cases beside it.
create or replace macro scored_run_manifest(
    status, observed_at_iso, implementation_digest, workload_digest, protocol_digest, environment_digest,
    source_json, benchmark_json, submission_id, latency_ns, latency_ms, sol_score, speedup, cases_faster, cases_total
) as concat(
    '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"BenchmarkRun","spec":{"environmentDigest":"', environment_digest,
    '","implementationDigest":"', implementation_digest, '","observedAt":"', observed_at_iso,
    '","protocolDigest":"', protocol_digest,
    '","sourceNative":{"benchmark":', benchmark_json, ',"externalId":"', submission_id, '",',
    '"metrics":{' || nullif(concat_ws(',',
        '"avg_speedup":' || json_number(speedup), '"fast_1_count":' || cases_faster, '"fast_1_total":' || cases_total,
        '"latency_ms":' || json_number(latency_ms), '"sol_score":' || json_number(sol_score)
    ), '') || '},',
    '"source":', source_json, '},"status":"', status, '",',
    '"timing":{"latencyNs":{"mean":' || json_number(latency_ns) || '},"primaryStatistic":"mean"},',
    '"workloadDigest":"', workload_digest, '"}}'
);

create or replace macro cohort_key_of(cohort_prefix, workload_digest) as
    concat('sha256:', sha256(concat(cohort_prefix, workload_digest, '"}')));

-- The manifest of a timing's workload, of which there are millions. `axes` is canonical already, and the dtypes are
-- plain names.
create or replace macro timing_workload_manifest(operation_digest, axes, input_dtype, weight_dtype, output_dtype, scaling) as
    concat(
        '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"WorkloadCase","spec":{"axes":', axes,
        ',"correctness":{"comparator":"none"},"dtypes":{',
        concat_ws(',',
            '"input":"' || input_dtype || '"', '"output":"' || output_dtype || '"', '"scaling":"' || scaling || '"',
            '"weight":"' || weight_dtype || '"'),
        '},"operationSpecDigest":"', operation_digest, '","tensors":{}}}'
    );

-- It starts as its workload's digest does, so that it can be looked up without making all the others.
create or replace macro timing_key_of(source, workload_digest, workload_id, config_id, value, observed_at, occurrence) as concat(
    source, ':', substr(workload_digest, 8, 10),
    left(md5(concat_ws(' ', workload_id, config_id, value, epoch_us(observed_at), occurrence)), 12)
);

-- An object of axes as `k=64 m=1024`.
create or replace macro readable_axes(axes) as array_to_string(list_transform(
    coalesce(map_entries(try_cast(axes::json as map(varchar, varchar))), []),
    lambda _axis: concat(_axis.key, '=', _axis.value)
), ' ');

create or replace macro gpu_words(text) as trim(regexp_replace(lower(text), '[^a-z0-9]+', ' ', 'g'));
create or replace macro gpu_model(text) as regexp_replace(gpu_words(text), ' (sxm\d?|server)\b', '', 'g');

-- Whether a product has a name's words: b200 is no GB200, mi300 is an MI300X, and h100_sxm is no H100 PCIe.
create or replace macro is_gpu(gpu, name) as
    gpu_words(name) <> ''
    and (gpu_model(name) = gpu_words(name) or not regexp_matches(gpu_words(gpu), '\b(pcie|nvl|workstation)\b'))
    and regexp_matches(gpu_model(gpu), '\b' || replace(regexp_replace(
        regexp_replace(gpu_model(name), '^(nvidia|amd|intel) (instinct )?', ''), '\b(pcie|nvl|workstation)\b', '.*\1', 'g'
    ), ' ', ' ?') || '[xa]?\b');

create or replace macro in_ns(value, unit) as
    value * case unit when 'ns' then 1 when 'us' then 1e3 when 'ms' then 1e6 when 's' then 1e9 end;

create or replace macro readable_ns(ns) as
    case
        when ns < 999.95 then printf('%.4g ns', ns::double)
        when ns < 999.95e3 then printf('%.4g µs', ns / 1e3)
        when ns < 999.95e6 then printf('%.4g ms', ns / 1e6)
        else printf('%.4g s', ns / 1e9)
    end;

create or replace macro readable_time(t) as strftime(make_timestamp(epoch_us(t)), '%Y-%m-%d %H:%M UTC');

-- A date or a time without a zone means UTC, whatever the session's zone.
create or replace macro utc_instant(t) as
    case
        when regexp_matches(t::varchar, ':\d\d(\.\d+)? ?([+-]\d|[A-Za-z])') then t::varchar::timestamptz
        else t::varchar::timestamp at time zone 'UTC'
    end;

-- Versions of a problem, and the stages or variants of one competition's kernel, share their code.
create or replace macro board_group_of(board) as coalesce(
    nullif(regexp_extract(board, 'nvfp4|gated_deltanet|mla|moe'), ''),
    replace(regexp_replace(regexp_replace(lower(board), '^(amd|modal)[-_]', ''), '[-_]v\d+$', ''), 'mixture-of-experts', 'moe')
);

create or replace macro is_failure(status) as status not in ('passed', 'unscored', 'queued', 'running', 'pending_result');

-- The uncertainty of the difference between two values, as a share of the lower one. Margins of 0 were rounded away,
-- and none says that a rerun agrees to within half a percent.
create or replace macro combined_margin(lower_value, one_margin, other_margin) as
    case when one_margin + other_margin > 0 and lower_value > 0
        then greatest(sqrt(one_margin * one_margin + other_margin * other_margin) / lower_value, 0.005)
    end;

-- Where the noise of a time is not known.
create or replace macro default_noise() as 0.05::double;

-- What a tie is. `gap` is how far the higher of two values is above the lower: 0.05 is 5%.
create or replace macro noise_verdict(gap, noise) as
    case when gap <= coalesce(noise, default_noise()) then 'within_noise' when gap > 0 then 'beyond_noise' else 'unknown' end;

-- Sorts versions as their makers do (PEP 440): 1.3.0.dev1, 1.3.0rc9, 1.3.0rc10, 1.3.0, 1.3.0.post1. A name that is no
-- version, such as a commit's, comes before all that are.
create or replace macro version_key(version) as list_transform(
    [regexp_extract(
        lower(coalesce(version, '')),
        '^v?(\d+(?:\.\d+)*)(?:[-_.]?(a|b|c|rc|alpha|beta|pre|preview)[-_.]?(\d*))?([-_.]?post\d*|-\d+)?([-_.]?dev\d*)?(?:[-+].*)?$',
        ['numbers', 'stage', 'round', 'post', 'dev']
    )],
    lambda _parts: row(
        list_transform(
            regexp_extract_all(regexp_replace(_parts['numbers'], '(\.0+)+$', ''), '\d+'), lambda _number: _number::double
        ),
        case
            when _parts['stage'] <> '' then least(instr('abcrp', _parts['stage'][1]), 3)
            when _parts['dev'] <> '' and _parts['post'] = '' then 0
            else 4
        end,
        ('0' || _parts['round'])::double,
        case when _parts['post'] = '' then -1 else ('0' || regexp_extract(_parts['post'], '\d+'))::double end,
        case when _parts['dev'] = '' then 1e99 else ('0' || regexp_extract(_parts['dev'], '\d+'))::double end,
        coalesce(version, '')
    )
)[1];

-- A GPU's peak for one of the classes of dtype that peak_class numbers.
create or replace macro peak_of(class, fp32, fp16, fp8, fp4, int8) as
    case class when 1 then fp32 when 2 then fp16 when 3 then fp8 when 4 then fp4 when 5 then int8 end;

-- The most arithmetic that a kernel could do. It may narrow its inputs to the weights' dtype.
create or replace macro highest_peak(input_class, weight_class, fp32, fp16, fp8, fp4, int8) as
    case when peak_of(input_class, fp32, fp16, fp8, fp4, int8) > 0 then greatest(
        peak_of(input_class, fp32, fp16, fp8, fp4, int8), peak_of(weight_class, fp32, fp16, fp8, fp4, int8)
    ) end;

-- How many times faster a timing is than its GPU can be. What fits in the cache need not come from memory.
create or replace macro times_peak(tflops, gb_per_s, traffic, peak_tflops, memory_gb_per_s, cache_mib) as
    greatest(tflops / peak_tflops, gb_per_s * (1 - cache_mib * 1048576 / nullif(traffic, 0)) / memory_gb_per_s);

-- Whether a row of `timings` belongs in a plot or a comparison. Contests' runs and older snapshots were never judged,
-- which a null is_latest tells, so those that beat the peak are left out here.
create or replace macro is_comparable(is_eligible, is_spike, is_latest, beats_peak) as
    is_eligible and not is_spike and (is_latest is not null or not beats_peak);

-- A shape's sizes that an estimate interpolates, with the swept one first. Null in a family that is not estimated.
create or replace macro slice_sizes(family, axes) as case family when 'gemm' then [try_cast(axes::json ->> 'm' as bigint), try_cast(axes::json ->> 'n' as bigint), try_cast(axes::json ->> 'k' as bigint), coalesce(try_cast(axes::json ->> 'batch' as bigint), 1)] when 'attention_prefill' then [try_cast(axes::json ->> 'q_len' as bigint), try_cast(axes::json ->> 'batch' as bigint), try_cast(axes::json ->> 'heads' as bigint), try_cast(axes::json ->> 'kv_heads' as bigint), try_cast(axes::json ->> 'qk_dim' as bigint), try_cast(axes::json ->> 'v_dim' as bigint), coalesce(try_cast(axes::json ->> 'window' as bigint), 1099511627776)] when 'attention_decode' then [try_cast(axes::json ->> 'kv_len' as bigint), try_cast(axes::json ->> 'batch' as bigint), try_cast(axes::json ->> 'heads' as bigint), try_cast(axes::json ->> 'kv_heads' as bigint), try_cast(axes::json ->> 'qk_dim' as bigint), try_cast(axes::json ->> 'v_dim' as bigint), coalesce(try_cast(axes::json ->> 'window' as bigint), 1099511627776)] when 'mla_prefill' then [try_cast(axes::json ->> 'q_len' as bigint), try_cast(axes::json ->> 'batch' as bigint), try_cast(axes::json ->> 'heads' as bigint)] when 'mla_decode' then [try_cast(axes::json ->> 'kv_len' as bigint), try_cast(axes::json ->> 'batch' as bigint), try_cast(axes::json ->> 'heads' as bigint)] when 'moe' then [try_cast(axes::json ->> 'tokens' as bigint), try_cast(axes::json ->> 'hidden' as bigint), try_cast(axes::json ->> 'intermediate' as bigint), try_cast(axes::json ->> 'experts' as bigint), try_cast(axes::json ->> 'top_k' as bigint), coalesce(try_cast(axes::json ->> 'ep' as bigint), 1)] when 'collective' then [try_cast(axes::json ->> 'bytes' as bigint)] when 'expert_exchange' then [try_cast(axes::json ->> 'tokens' as bigint), try_cast(axes::json ->> 'hidden' as bigint), try_cast(axes::json ->> 'top_k' as bigint), try_cast(axes::json ->> 'experts' as bigint)] when 'linear_attention' then [try_cast(axes::json ->> 'batch' as bigint), coalesce(try_cast(axes::json ->> 'seq_len' as bigint), 1), try_cast(axes::json ->> 'heads' as bigint), try_cast(axes::json ->> 'k_heads' as bigint), try_cast(axes::json ->> 'qk_dim' as bigint), try_cast(axes::json ->> 'v_dim' as bigint)] when 'sparse_prefill' then [try_cast(axes::json ->> 'q_len' as bigint), try_cast(axes::json ->> 'batch' as bigint), try_cast(axes::json ->> 'heads' as bigint)] when 'sparse_decode' then [try_cast(axes::json ->> 'kv_len' as bigint), try_cast(axes::json ->> 'batch' as bigint), try_cast(axes::json ->> 'heads' as bigint)] when 'hyper_connection' then [try_cast(axes::json ->> 'tokens' as bigint), try_cast(axes::json ->> 'hidden' as bigint)] end;
create or replace macro is_whole_shape(sizes) as list_count(sizes) = len(sizes) and list_min(sizes) > 0;

-- Its other axes, which all the timings of a slice share. A prefill's cache grows with its new tokens.
create or replace macro slice_options(family, axes, "window", cached) as json_merge_patch(axes::json, case family when 'gemm' then '{"m": null, "n": null, "k": null, "batch": null}'::json when 'attention_prefill' then '{"q_len": null, "batch": null, "heads": null, "kv_heads": null, "qk_dim": null, "v_dim": null, "window": null, "kv_len": null}'::json when 'attention_decode' then '{"kv_len": null, "batch": null, "heads": null, "kv_heads": null, "qk_dim": null, "v_dim": null, "window": null}'::json when 'mla_prefill' then '{"q_len": null, "batch": null, "heads": null, "kv_len": null}'::json when 'mla_decode' then '{"kv_len": null, "batch": null, "heads": null}'::json when 'moe' then '{"tokens": null, "hidden": null, "intermediate": null, "experts": null, "top_k": null, "ep": null, "tp": null}'::json when 'collective' then '{"bytes": null}'::json when 'expert_exchange' then '{"tokens": null, "hidden": null, "top_k": null, "experts": null}'::json when 'linear_attention' then '{"batch": null, "seq_len": null, "heads": null, "k_heads": null, "qk_dim": null, "v_dim": null, "d_conv": null, "chunk_size": null}'::json when 'sparse_prefill' then '{"q_len": null, "batch": null, "heads": null, "model": null, "kv_len": null}'::json when 'sparse_decode' then '{"kv_len": null, "batch": null, "heads": null, "model": null}'::json when 'hyper_connection' then '{"tokens": null, "hidden": null}'::json end, json_object(
    'window', "window" is not null, 'cached', case when ends_with(family, '_prefill') then cached else 0 end
))::varchar;

create or replace view "board_caveats" as from read_parquet(['board_caveats.parquet'])
;
create or replace view "canonical_cases" as from read_parquet(['canonical_cases.parquet'])
;
create or replace view "code_across_gpus" as from read_parquet(['code_across_gpus.parquet'])
;
create or replace view "cohort_bounds" as from read_parquet(['cohort_bounds.parquet'])
;
create or replace view "cohort_noise" as from read_parquet(['cohort_noise.parquet'])
;
create or replace view "dim_authors" as from read_parquet(['dim_authors.parquet'])
;
create or replace view "dim_boards" as from read_parquet(['dim_boards.parquet'])
;
create or replace view "dim_cohorts" as from read_parquet(['dim_cohorts.parquet'])
;
create or replace view "dim_environments" as from read_parquet(['dim_environments.parquet'])
;
create or replace view "dim_gpus" as from read_parquet(['dim_gpus.parquet'])
;
create or replace view "dim_harness_periods" as from read_parquet(['dim_harness_periods.parquet'])
;
create or replace view "dim_implementations" as from read_parquet(['dim_implementations.parquet'])
;
create or replace view "dim_metrics" as from read_parquet(['dim_metrics.parquet'])
;
create or replace view "dim_models" as from read_parquet(['dim_models.parquet'])
;
create or replace view "dim_operations" as from read_parquet(['dim_operations.parquet'])
;
create or replace view "dim_protocols" as from read_parquet(['dim_protocols.parquet'])
;
create or replace view "dim_serving_configurations" as from read_parquet(['dim_serving_configurations.parquet'])
;
create or replace view "dim_serving_models" as from read_parquet(['dim_serving_models.parquet'])
;
create or replace view "dim_serving_workloads" as from read_parquet(['dim_serving_workloads.parquet'])
;
create or replace view "dim_sources" as from read_parquet(['dim_sources.parquet'])
;
create or replace view "dim_workloads" as from read_parquet(['dim_workloads.parquet'])
;
create or replace view "fact_attempts" as from read_parquet(['fact_attempts.parquet'])
;
create or replace view "fact_measurements" as from read_parquet(['fact_measurements.parquet'])
;
create or replace view "fact_published_standings" as from read_parquet(['fact_published_standings.parquet'])
;
create or replace view "fact_runs" as from read_parquet(['fact_runs.parquet'])
;
create or replace view "fact_serving_runs" as from read_parquet(['fact_serving_runs.parquet'])
;
create or replace view "failure_rates" as from read_parquet(['failure_rates.parquet'])
;
create or replace view "failures" as from read_parquet(['failures.parquet'])
;
create or replace view "flags" as from read_parquet(['flags.parquet'])
;
create or replace view "headroom" as from read_parquet(['headroom.parquet'])
;
create or replace view "history_gaps" as from read_parquet(['history_gaps.parquet'])
;
create or replace view "improvement_pairs" as from read_parquet(['improvement_pairs.parquet'])
;
create or replace view "leads" as from read_parquet(['leads.parquet'])
;
create or replace view "load_report" as from read_parquet(['load_report.parquet'])
;
create or replace view "notes" as from read_parquet(['notes.parquet'])
;
create or replace view "project_commits" as from read_parquet(['project_commits.parquet'])
;
create or replace view "records" as from read_parquet(['records.parquet'])
;
create or replace view "rejected_rows" as from read_parquet(['rejected_rows.parquet'])
;
create or replace view "results" as from read_parquet(['results.parquet'])
;
create or replace view "run_ranks" as from read_parquet(['run_ranks.parquet'])
;
create or replace view "serving_estimates" as from read_parquet(['serving_estimates.parquet'])
;
create or replace view "serving_results" as from read_parquet(['serving_results.parquet'])
;
create or replace view "shape_winners" as from read_parquet(['shape_winners.parquet'])
;
create or replace view "shared_problems" as from read_parquet(['shared_problems.parquet'])
;
create or replace view "source_files" as from read_parquet(['source_files.parquet'])
;
create or replace view "standings" as from read_parquet(['standings.parquet'])
;
create or replace view "standings_vs_published" as from read_parquet(['standings_vs_published.parquet'])
;
create or replace view "timing_coverage" as from read_parquet(['timing_coverage.parquet'])
;
create or replace view "timing_faults" as from read_parquet(['timing_faults.parquet'])
;
create or replace view "timings" as from read_parquet(['timings.aiconfigurator.attention_decode.parquet', 'timings.aiconfigurator.attention_prefill.parquet', 'timings.aiconfigurator.collective.parquet', 'timings.aiconfigurator.gemm.parquet', 'timings.local.collective.parquet', 'timings.local.other.parquet', 'timings.xla.collective.parquet'])
;
create or replace view "workload_axes" as from read_parquet(['workload_axes.parquet'])
;
create or replace view "workload_cases" as from read_parquet(['workload_cases.parquet'])
;
create schema if not exists build
;
create or replace macro build.comparable_rows(only_runs) as table
-- Rows of `timings` with the columns of compared_sets, compared_times and compared_shapes. A warehouse takes its
-- contests' runs from here, and a snapshot all of its rows.
-- materialize: internal macro
-- parameters: only_runs
select
    (hash(environment_digest, protocol_digest, operation, library, version, input_dtype, dtype, scaling) >> 2)::bigint
        as config_id,
    0 as kind_id, ('0x' || substr(workload_digest, 8, 15))::bigint as workload_id, latency_ns as value,
    family, operation, gpu, gpu_count, library, version, timer, dtype, input_dtype, scaling, 1::double as ns_per_unit,
    environment_digest, protocol_digest, caveat, axes::varchar as axes
from timings
where (run_key is not null or not only_runs) and library is not null and latency_ns > 0
    and is_comparable(is_eligible, is_spike, is_latest, beats_peak)
;
create or replace view build.slice_rows as
-- The rows of `timings` that intermediate/slices/slice_points.sql takes.
-- materialize: internal view
select
    hash(source, library, version, timer, protocol_digest, input_dtype, output_dtype, scaling, is_private, options, family, gpu, dtype)
        as slice_id,
    *
from (
    select
        family, source, gpu, library, version, timer, protocol_digest, input_dtype, dtype, output_dtype, scaling, is_private,
        caveat, is_latest, latency_ns, slice_options(family, axes, "window", kv_len - q_len) as options,
        slice_sizes(family, axes) as sizes
    from timings
    where is_eligible and is_spike is not true and run_key is null and project is null and library is not null
        and dtype is not null and latency_ns > 0
)
where is_whole_shape(sizes)
;
create or replace macro build.renamed_keys(keys) as table
-- Stands in for intermediate/former_keys/renamed_keys.sql. Only a build can work out former keys, so this has none.
-- materialize: internal macro
-- parameters: keys
select null::varchar as former_key, null::varchar as timing_key where false
;
create or replace view attention_timings as
-- The rows of `timings` for attention and latent attention, in prefill and decode.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    groups, m, n, k, layout, bias, includes_quantisation, tokens, hidden, intermediate, experts, top_k, routing, tp, ep,
    kind, "rows", residual, gpus, bytes
)
from timings
where family in ('attention_prefill', 'attention_decode', 'mla_prefill', 'mla_decode')
;
create or replace view author_attempts as
-- Each author's submissions to a ranked board in order, failures and regressions included, with the terms of each.
-- grain: attempt_key
-- materialize: view
-- snapshot: skip
-- attempt_number: The submission's place among the author's on this board, from 1.
-- latency_ns: The time that the board shows, in nanoseconds.
-- previous_latency_ns: The author's last passing time before it in the same division, in nanoseconds.
-- previous_attempt_key: The attempt that had that time.
-- change: The change from that time: -0.1 is 10% faster.
-- outcome: first, same_code (as that last passing one), improved, regressed, unchanged, failed or unscored.
-- licence: The source's licence. Null for a private row, and unknown for a live board that the dataset lacks.
-- attribution: The credit that the source asks for. Null for a private row.
-- rights: What the source's terms allow and ask, or why they do not cover the row.
with submissions as (
    select *, case when status = 'passed' and is_contending then latency_ns end as passing_ns
    from fact_attempts
    join (
        select source, board, is_redistributable as is_board_redistributable
        from dim_boards where ranking_rule is not null
    ) using (source, board)
    -- A submission's test, benchmark and secret runs are one step.
    qualify row_number() over (
        partition by source, board, division, author_key, submission_id
        order by passing_ns nulls last, is_failure(status) desc, attempt_key
    ) = 1
),

compared as (
    select
        *,
        dense_rank() over (
            partition by source, board, author_key order by submitted_at, submission_id
        ) as attempt_number,
        lag(passing_ns ignore nulls) over in_division as previous_latency_ns,
        lag(case when passing_ns is not null then attempt_key end ignore nulls) over in_division as previous_attempt_key,
        lag(case when passing_ns is not null then coalesce(code_key, attempt_key) end ignore nulls) over in_division
            as previous_code_key
    from submissions
    window in_division as (partition by source, board, author_key, division order by submitted_at, attempt_key)
)

select
    attempt_key, source, board, division, author_key, author, attempt_number, submission_id, submitted_at, status,
    latency_ns, previous_latency_ns,
    passing_ns / nullif(previous_latency_ns, 0) - 1 as change,
    case
        when is_failure(status) then 'failed'
        when passing_ns is null then 'unscored'
        when previous_latency_ns is null then 'first'
        when code_key = previous_code_key then 'same_code'
        when passing_ns < previous_latency_ns then 'improved'
        when passing_ns > previous_latency_ns then 'regressed'
        else 'unchanged'
    end as outcome,
    code_sha256,
    case when is_private then null when is_unlicensed then 'unknown' else licence end as licence,
    case when is_private then null else attribution end as attribution,
    case
        when is_private
            then 'Private: landed from elsewhere than the public upstream, so the source''s terms do not cover it.'
        when is_unlicensed
            then 'Its terms are not known: the board is not in the dataset that the source''s licence covers.'
        else rights
    end as rights,
    is_private, previous_attempt_key
from (
    select *, is_redistributable and not is_board_redistributable as is_unlicensed
    from compared join dim_sources using (source)
)
;
create or replace view changes as
-- Every new run, record, withdrawal and disqualification. changes_between(since, until) selects by seen_at.
-- grain: run_key, change
-- materialize: view
-- snapshot: skip
-- change: new_run, record, withdrawn or disqualified.
-- seen_at: The load that brought the change here.
-- happened_at: When it happened upstream, or seen_at where the upstream does not say.
with events as (
    select
        'new_run' as change, run_key, attempt_key, comparison_key, value, first_seen_at as seen_at,
        observed_at as happened_at
    from fact_runs
    union all
    select 'record', run_key, attempt_key, fact_runs.comparison_key, fact_runs.value, records.first_seen_at, set_at
    from records join fact_runs using (run_key)
    union all
    select
        case when is_disqualified then 'disqualified' else 'withdrawn' end, run_key, attempt_key, comparison_key, value,
        coalesce(disqualified_seen_at, withdrawn_at), coalesce(disqualified_at, disqualified_seen_at, withdrawn_at)
    from fact_attempts join fact_runs using (attempt_key)
    where is_disqualified or withdrawn_at is not null
)

select
    change, seen_at, happened_at, fact_attempts.source, board, division, workload, submission_id, author,
    in_ns(value, unit) as latency_ns, value, unit, run_key
from events join fact_attempts using (attempt_key) join dim_cohorts using (comparison_key)
;
create or replace view code_uses as
-- Which source each text of landed code belongs to.
-- grain: source, code_sha256
-- materialize: view
-- snapshot: skip
-- code_sha256: Hex SHA-256 of the real bytes.
select source, code_sha256 from fact_attempts where code_sha256 is not null
union
select source, unnest(other_files).code_sha256
from dim_implementations join fact_runs using (implementation_digest)
where len(other_files) > 0
;
create or replace view collective_timings as
-- The rows of `timings` for collectives. gb_per_s is their bus bandwidth.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    batch, groups, m, n, k, layout, bias, includes_quantisation, q_len, kv_len, total_q, total_kv, heads, kv_heads,
    qk_dim, v_dim, latent_dim, rope_dim, mask, "window", page_size, pass, tokens, hidden, intermediate, experts, top_k,
    routing, tp, ep, "rows", residual
)
from timings
where family = 'collective'
;
create or replace macro comparable_timings(dimension, side, of_library := null) as table
-- The timings of one library, version or GPU that may be compared, of all versions. Columns as in timings, and `pairing`,
-- which is equal where two timings differ only in that dimension.
-- materialize: macro
-- parameters: dimension, side, of_library := null
select
    *,
    hash(
        workload_digest, protocol_digest, gpu_count, case when dimension <> 'library' then library end,
        case when dimension <> 'gpu' then environment_digest end
    ) as pairing
from timings
where is_comparable(is_eligible, is_spike, is_latest, beats_peak) and library is not null and latency_ns is not null
    and (of_library is null or timings.library = lower(of_library))
    and case dimension
        when 'library' then library = lower(side) when 'version' then version = side when 'gpu' then is_gpu(gpu, side)
        else error('The first argument must be library, version or gpu.')
    end
;
create or replace view fact_timings as
-- One implementation measured on one case, outside any contest: a library's sweep, or a benchmark of your own.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select
    timing_key, source, workload_digest, environment_digest, protocol_digest, implementation_digest, comparison_key,
    metric, statistic, value, unit, margin, sample_count, status, observed_at,
    is_eligible, ineligible_reason, rank, cohort_size, labels,
    load_id, input, position, locator, first_seen_at, withdrawn_at, is_private
from timings
where run_key is null
;
create or replace view gemm_timings as
-- The rows of `timings` for dense GEMMs, of [m, k] by the transpose of [n, k].
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    groups, q_len, kv_len, total_q, total_kv, heads, kv_heads, qk_dim, v_dim, latent_dim, rope_dim, mask, "window",
    page_size, pass, tokens, hidden, intermediate, experts, top_k, routing, tp, ep, kind, "rows", residual, gpus, bytes
)
from timings
where family = 'gemm'
;
create or replace view moe_timings as
-- The rows of `timings` for mixtures of experts, in one GPU's sizes.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    batch, groups, m, n, k, layout, bias, includes_quantisation, q_len, kv_len, total_q, total_kv, heads, kv_heads,
    qk_dim, v_dim, latent_dim, rope_dim, mask, "window", page_size, kind, "rows", residual, gpus, bytes
)
from timings
where family = 'moe'
;
create or replace view norm_timings as
-- The rows of `timings` for RMS and layer norms.
-- grain: timing_key
-- materialize: view
-- snapshot: skip
select * exclude (
    batch, groups, m, n, k, layout, includes_quantisation, q_len, kv_len, total_q, total_kv, heads, kv_heads, qk_dim,
    v_dim, latent_dim, rope_dim, mask, "window", page_size, tokens, intermediate, experts, top_k, routing, tp, ep, gpus,
    bytes
)
from timings
where family = 'norm'
;
create or replace view run_manifests as
-- Each run's manifest. 'sha256:' || sha256(manifest) is its run_digest.
-- grain: run_key
-- materialize: view
-- snapshot: skip
select
    run_key,
    run_digest,
    coalesce(stored_manifest, case
        when reported_ms is not null then scored_run_manifest(
            runs.status, iso_time(observed_at), implementation_digest, runs.workload_digest, runs.protocol_digest,
            runs.environment_digest, json_text(kernelindex_name), json_text(board), submission_id, value, reported_ms,
            runs.sol_score, speedup, cases_faster, cases_total
        )
        else compact_run_manifest(
            runs.status, iso_time(observed_at), implementation_digest, runs.workload_digest, runs.protocol_digest,
            runs.environment_digest, json_text(kernelindex_name), json_text(concat(board, '/' || case_index)),
            submission_id, json_number(score_seconds), stated_statistic, mean_ns, min_ns, max_ns, std_ns, sample_count
        )
    end) as manifest
from fact_runs as runs
join fact_attempts using (attempt_key)
join dim_protocols using (protocol_digest)
join dim_sources on dim_sources.source = runs.source
;
create or replace macro standings_at(t) as table
-- The standings at a time, by today's eligibility. A date, or a time without a zone, means UTC. Columns as in
-- standings.
-- materialize: macro
-- parameters: t
select
    bests.source, bests.board, bests.division,
    row_number() over (
        partition by bests.source, bests.board, bests.division order by order_value, bests.submitted_at, attempt_key
    ) as rank,
    bests.author_key, author, submission_id, latency_ns, sol_score, bests.submitted_at, origin, attempt_key,
    standing_score, ranked_by
from (
    -- It has no WITH, which early releases of DuckDB 1.4 cannot read back from a stored macro.
    -- The earlier submission wins a tie.
    select
        source, board, division, author_key, submitted_at, attempt_key, ranked_by,
        case when starts_with(ranking_rule, 'highest_') then -standing_score else standing_score end as order_value
    from fact_attempts join dim_boards using (source, board)
    where is_eligible and ranking_rule is not null and submitted_at <= utc_instant(t)
    qualify row_number() over (
        partition by source, board, division, author_key order by order_value, submitted_at, attempt_key
    ) = 1
) as bests
join fact_attempts using (attempt_key)
;
create or replace view build.compared_sets as
-- Stands in for intermediate/comparisons/compared_sets.sql.
-- materialize: internal view
select distinct * exclude (workload_id, value, axes) from build.comparable_rows(false)
;
create or replace view build.compared_shapes as
-- Stands in for intermediate/comparisons/compared_shapes.sql.
-- materialize: internal view
select distinct workload_id, axes from build.comparable_rows(false)
;
create or replace view build.compared_times as
-- Stands in for intermediate/comparisons/compared_times.sql.
-- materialize: internal view
select config_id, kind_id, workload_id, value from build.comparable_rows(false)
;
create or replace macro build.points_of(wanted_id, first_group, last_group, its_family, its_gpu, its_library, its_dtype) as table
-- Stands in for intermediate/slices/points_of.sql.
-- materialize: internal macro
-- parameters: wanted_id, first_group, last_group, its_family, its_gpu, its_library, its_dtype
select
    sizes[1] as size_1, sizes[2] as size_2, sizes[3] as size_3, sizes[4] as size_4, sizes[5] as size_5,
    sizes[6] as size_6, sizes[7] as size_7, latency_ns as ns
from build.slice_rows
where family = its_family and gpu = its_gpu and library = its_library and dtype = its_dtype and slice_id = wanted_id
;
create or replace view build.slice_parts as
-- Stands in for intermediate/slices/slice_parts.sql.
-- materialize: internal view
select *, version_key(version) as version_order, 0 as group_id
from (select * exclude (latency_ns, sizes), count(*) as points, max(sizes[1]) as largest from build.slice_rows group by all)
;
create or replace macro changes_between(since, until) as table
-- The changes that reached the warehouse from `since` until just before `until`. Columns as in changes.
-- materialize: macro
-- parameters: since, until
from changes where seen_at >= utc_instant(since) and seen_at < utc_instant(until)
;
create or replace macro build.candidate_sides(dimension, a, b, of_library, all_versions) as table
-- The sets of both sides of a comparison, whether or not the other side has their like. `pairing_key` is equal where two
-- differ only in that dimension, and `summary_key` where compare_shapes sums them up in one row.
-- These macros have no WITH, which early releases of DuckDB 1.4 cannot read back from a stored one.
-- materialize: internal macro
-- parameters: dimension, a, b, of_library, all_versions
select
    compared_sets.*, is_b, coalesce(a_name, gpu) as a_gpu, coalesce(b_name, gpu) as b_gpu,
    case when dimension <> 'library' then library end as shared_library,
    hash(family, operation, dtype, shared_library, a_gpu, b_gpu) as summary_key,
    hash(input_dtype, scaling, protocol_digest, gpu_count, case when dimension <> 'gpu' then environment_digest end)
        as pairing_key
from
    build.compared_sets, (values (a, false), (b, true)) as sides(side, is_b),
    (
        select null as a_name, null as b_name where dimension <> 'gpu'
        union all
        select one.gpu, other.gpu from dim_gpus as one, dim_gpus as other
        where dimension = 'gpu' and is_gpu(one.gpu, a) and is_gpu(other.gpu, b)
    )
where (of_library is null or compared_sets.library = lower(of_library))
    and case dimension
        when 'library' then library = lower(side)
        when 'version' then version = side
        when 'gpu' then gpu = case when is_b then b_name else a_name end
        else error('The first argument must be library, version or gpu.')
    end
-- A newer version that was timed in another way, or only with other dtypes, does not hide an older one.
qualify all_versions or rank() over (
    partition by is_b, summary_key, input_dtype, scaling, protocol_digest, gpu_count order by version_key(version) desc
) = 1
;
create or replace macro build.compared_sides(dimension, a, b, of_library, all_versions) as table
-- The sets that the other side has the like of, with their keys as small integers.
-- materialize: internal macro
-- parameters: dimension, a, b, of_library, all_versions
select
    *,
    dense_rank() over (order by summary_key, pairing_key)::integer as pairing,
    dense_rank() over (order by summary_key)::integer as summary,
    row_number() over (order by summary_key, pairing_key, is_b, config_id, kind_id)::integer as set_number
from (
    from (
        select *, max(version_key(version)) over (partition by summary_key, pairing_key) as newest
        from build.candidate_sides(dimension, a, b, of_library, all_versions)
        qualify count(distinct is_b) over (partition by summary_key, pairing_key) = 2
    )
    -- Where both sides have versions from before and after a change of harness, a shape must not count twice.
    qualify rank() over (
        partition by summary_key, input_dtype, scaling, timer, gpu_count, case when dimension <> 'gpu' then environment_digest end
        order by newest desc
    ) = 1
)
;
create or replace macro build.unpaired_sides(dimension, a, b, of_library, all_versions) as table
-- The rows of compare_shapes for which both sides have timings, and none that were timed in the same way.
-- materialize: internal macro
-- parameters: dimension, a, b, of_library, all_versions
select
    family, operation, shared_library as library, a_gpu, b_gpu, dtype, 0::bigint as shapes,
    list_sort(list_distinct(list(version) filter (where not is_b))) as a_versions,
    list_sort(list_distinct(list(version) filter (where is_b))) as b_versions,
    concat_ws(' ',
        'Not compared, because their harnesses differ.',
        case when count(distinct timer) > 1 then 'The timers are ' || string_agg(distinct timer, ' and ' order by timer) || '.' end,
        string_agg(distinct concat(candidates.library, ' ', version, ': ') || caveat, ' '
            order by concat(candidates.library, ' ', version, ': ') || caveat)
    ) as not_compared
from build.candidate_sides(dimension, a, b, of_library, all_versions) as candidates
group by family, operation, shared_library, a_gpu, b_gpu, dtype
having count(distinct is_b) = 2
    and not list_has_any(list(protocol_digest) filter (where is_b), list(protocol_digest) filter (where not is_b))
;
create or replace macro build.paired_times(dimension, a, b, of_library, all_versions) as table
-- Each workload that both sides timed, with each side's best time and the number of its set.
-- materialize: internal macro
-- parameters: dimension, a, b, of_library, all_versions
select
    pairing, workload_id,
    min(case when not is_b then value * ns_per_unit end) as a_ns, min(case when is_b then value * ns_per_unit end) as b_ns,
    arg_min(set_number, case when not is_b then value * ns_per_unit end) as a_set,
    arg_min(set_number, case when is_b then value * ns_per_unit end) as b_set
from build.compared_times
join build.compared_sides(dimension, a, b, of_library, all_versions) using (config_id, kind_id)
group by pairing, workload_id
having a_ns > 0 and b_ns > 0
;
create or replace macro compare_shapes(dimension, a, b, of_library := null, all_versions := false) as table
-- shared_shapes summed up for each operation, library, GPU and dtype: the geometric mean and the median of b's speed-up
-- over a, on how many shapes each was faster beyond the noise, and the shapes where b won and lost most. `offset_ns` is
-- what b adds to every shape, and is given only where that describes the difference better than a ratio does. Where the
-- two were timed in different ways, the row has no figures and `not_compared` says why.
-- materialize: macro
-- parameters: dimension, a, b, of_library := null, all_versions := false
select
    family, operation, shared_library as library, a_gpu, b_gpu, dtype, shapes, geomean_speedup, b_faster, a_faster,
    best_speedup, readable_axes(any_value(axes) filter (where is_best)) as best_shape,
    worst_speedup, readable_axes(any_value(axes) filter (where not is_best)) as worst_shape,
    exp(ratios[2]) as median_speedup,
    case when shapes >= 4 and (gaps[3] - gaps[1]) / abs(gaps[2]) < least(0.5, (ratios[3] - ratios[1]) / abs(ratios[2]))
        then gaps[2]
    end as offset_ns,
    a_versions, b_versions
from build.compared_shapes
join (
    select *, unnest([best, worst]) as workload_id, unnest([true, false]) as is_best
    from (
        select
            summary, count(*) as shapes, exp(avg(ln(a_ns / b_ns))) as geomean_speedup,
            sum((a_ns / b_ns - 1 > default_noise())::integer)::bigint as b_faster,
            sum((b_ns / a_ns - 1 > default_noise())::integer)::bigint as a_faster,
            max(a_ns / b_ns) as best_speedup, arg_max(workload_id, a_ns / b_ns) as best,
            min(a_ns / b_ns) as worst_speedup, arg_min(workload_id, a_ns / b_ns) as worst,
            quantile_cont(ln(a_ns / b_ns), [0.25, 0.5, 0.75]) as ratios, quantile_cont(b_ns - a_ns, [0.25, 0.5, 0.75]) as gaps
        from build.paired_times(dimension, a, b, of_library, all_versions)
        join (select distinct pairing, summary from build.compared_sides(dimension, a, b, of_library, all_versions))
            using (pairing)
        group by summary
    )
) using (workload_id)
join (
    select
        summary, family, operation, shared_library, a_gpu, b_gpu, dtype,
        list_sort(list_distinct(list(version) filter (where not is_b))) as a_versions,
        list_sort(list_distinct(list(version) filter (where is_b))) as b_versions
    from build.compared_sides(dimension, a, b, of_library, all_versions)
    group by all
) using (summary)
group by all
union all by name
select * from build.unpaired_sides(dimension, a, b, of_library, all_versions)
order by shapes desc, family, operation, library, a_gpu, b_gpu, dtype
;
create or replace macro shared_shapes(dimension, a, b, of_library := null, all_versions := false) as table
-- The shapes on which both a and b were timed in the same way. `dimension` says what they are: 'library', 'version' or
-- 'gpu'. `speedup` is above 1 where b is faster. Each side has its newest trusted version or, with all_versions, its
-- best time over all of them. Spikes are left out.
-- materialize: macro
-- parameters: dimension, a, b, of_library := null, all_versions := false
select
    b_side.family, b_side.operation, b_side.shared_library as library,
    case when dimension <> 'gpu' then b_side.gpu end as gpu, b_side.dtype, readable_axes(axes) as shape, b_side.timer,
    a_ns, b_ns, a_ns / b_ns as speedup, a_side.version as a_version, b_side.version as b_version, a_side.gpu as a_gpu,
    b_side.gpu as b_gpu, axes::json as axes
from build.paired_times(dimension, a, b, of_library, all_versions)
join build.compared_sides(dimension, a, b, of_library, all_versions) as a_side on a_side.set_number = a_set
join build.compared_sides(dimension, a, b, of_library, all_versions) as b_side on b_side.set_number = b_set
join build.compared_shapes using (workload_id)
;
create or replace macro compare_gpus(a, b, all_versions := false) as table
-- compare_shapes for two GPUs, such as 'h100' and 'b200', for each library at its newest trusted version on each.
-- materialize: macro
-- parameters: a, b, all_versions := false
select * from compare_shapes('gpu', a, b, all_versions := all_versions)
;
create or replace macro compare_libraries(a, b, all_versions := false) as table
-- compare_shapes for two libraries on each GPU, each at its newest trusted version.
-- materialize: macro
-- parameters: a, b, all_versions := false
select * exclude (library, b_gpu) rename (a_gpu as gpu) from compare_shapes('library', a, b, all_versions := all_versions)
;
create or replace macro compare_versions(of_library, a, b) as table
-- compare_shapes for two versions of one library on each GPU.
-- materialize: macro
-- parameters: of_library, a, b
select * exclude (b_gpu) rename (a_gpu as gpu) from compare_shapes('version', a, b, of_library := of_library)
;
