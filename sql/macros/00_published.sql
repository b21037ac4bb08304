-- Macros that the published views need. They are stored in the database too, so keep them valid in DuckDB 1.4.

-- A number as RFC 8785 writes it. to_json differs only in 100.0, 1e21 and -0.0.
create temp macro json_number(x) as
    case
        when x = 0 then '0'
        when abs(x) < 1e15 and x = trunc(x) then x::bigint::varchar
        when abs(x) < 1e15 then to_json(x::double)::varchar
        else replace(regexp_replace(to_json(x::double)::varchar, '\.0$', ''), 'e', 'e+')
    end;

-- RFC 8785 wants lower-case hex in escapes. chr(1) cannot occur in JSON, so it can stand in for an escaped backslash.
create temp macro lower_escapes(j) as
    replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(replace(
        j, '\\', chr(1)),
        '\u000B', '\u000b'), '\u000E', '\u000e'), '\u000F', '\u000f'), '\u001A', '\u001a'), '\u001B', '\u001b'),
        '\u001C', '\u001c'), '\u001D', '\u001d'), '\u001E', '\u001e'), '\u001F', '\u001f'),
        chr(1), '\\');

create temp macro json_text(s) as lower_escapes(to_json(s::varchar)::varchar);

create temp macro iso_time(t) as strftime(make_timestamp(epoch_us(t)), '%Y-%m-%dT%H:%M:%S.%gZ');

-- The manifest of a run that holds nothing beyond these values: one timed case (mean_ns is set) or one score.
-- A million of them are hashed and none stored, so it is written out in canonical order instead of built and sorted.
-- The arguments that end in _json are already JSON text, since many runs share them.
create temp macro compact_run_manifest(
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
create temp macro scored_run_manifest(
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

create temp macro cohort_key_of(cohort_prefix, workload_digest) as
    concat('sha256:', sha256(concat(cohort_prefix, workload_digest, '"}')));

-- The manifest of a timing's workload, of which there are millions. `axes` is canonical already, and the dtypes are
-- plain names.
create temp macro timing_workload_manifest(operation_digest, axes, input_dtype, weight_dtype, output_dtype, scaling) as
    concat(
        '{"apiVersion":"kernelindex.dev/v1alpha1","kind":"WorkloadCase","spec":{"axes":', axes,
        ',"correctness":{"comparator":"none"},"dtypes":{',
        concat_ws(',',
            '"input":"' || input_dtype || '"', '"output":"' || output_dtype || '"', '"scaling":"' || scaling || '"',
            '"weight":"' || weight_dtype || '"'),
        '},"operationSpecDigest":"', operation_digest, '","tensors":{}}}'
    );

-- It starts as its workload's digest does, so that it can be looked up without making all the others.
create temp macro timing_key_of(source, workload_digest, workload_id, config_id, value, observed_at, occurrence) as concat(
    source, ':', substr(workload_digest, 8, 10),
    left(md5(concat_ws(' ', workload_id, config_id, value, epoch_us(observed_at), occurrence)), 12)
);

-- An object of axes as `k=64 m=1024`.
create temp macro readable_axes(axes) as array_to_string(list_transform(
    coalesce(map_entries(try_cast(axes::json as map(varchar, varchar))), []),
    lambda _axis: concat(_axis.key, '=', _axis.value)
), ' ');

create temp macro gpu_words(text) as trim(regexp_replace(lower(text), '[^a-z0-9]+', ' ', 'g'));
create temp macro gpu_model(text) as regexp_replace(gpu_words(text), ' (sxm\d?|server)\b', '', 'g');

-- Whether a product has a name's words: b200 is no GB200, mi300 is an MI300X, and h100_sxm is no H100 PCIe.
create temp macro is_gpu(gpu, name) as
    gpu_words(name) <> ''
    and (gpu_model(name) = gpu_words(name) or not regexp_matches(gpu_words(gpu), '\b(pcie|nvl|workstation)\b'))
    and regexp_matches(gpu_model(gpu), '\b' || replace(regexp_replace(
        regexp_replace(gpu_model(name), '^(nvidia|amd|intel) (instinct )?', ''), '\b(pcie|nvl|workstation)\b', '.*\1', 'g'
    ), ' ', ' ?') || '[xa]?\b');

create temp macro in_ns(value, unit) as
    value * case unit when 'ns' then 1 when 'us' then 1e3 when 'ms' then 1e6 when 's' then 1e9 end;

create temp macro readable_ns(ns) as
    case
        when ns < 999.95 then printf('%.4g ns', ns::double)
        when ns < 999.95e3 then printf('%.4g µs', ns / 1e3)
        when ns < 999.95e6 then printf('%.4g ms', ns / 1e6)
        else printf('%.4g s', ns / 1e9)
    end;

create temp macro readable_time(t) as strftime(make_timestamp(epoch_us(t)), '%Y-%m-%d %H:%M UTC');

-- A date or a time without a zone means UTC, whatever the session's zone.
create temp macro utc_instant(t) as
    case
        when regexp_matches(t::varchar, ':\d\d(\.\d+)? ?([+-]\d|[A-Za-z])') then t::varchar::timestamptz
        else t::varchar::timestamp at time zone 'UTC'
    end;

-- Versions of a problem, and the stages or variants of one competition's kernel, share their code.
create temp macro board_group_of(board) as coalesce(
    nullif(regexp_extract(board, 'nvfp4|gated_deltanet|mla|moe'), ''),
    replace(regexp_replace(regexp_replace(lower(board), '^(amd|modal)[-_]', ''), '[-_]v\d+$', ''), 'mixture-of-experts', 'moe')
);

create temp macro is_failure(status) as status not in ('passed', 'unscored', 'queued', 'running', 'pending_result');

-- The uncertainty of the difference between two values, as a share of the lower one. Margins of 0 were rounded away,
-- and none says that a rerun agrees to within half a percent.
create temp macro combined_margin(lower_value, one_margin, other_margin) as
    case when one_margin + other_margin > 0 and lower_value > 0
        then greatest(sqrt(one_margin * one_margin + other_margin * other_margin) / lower_value, 0.005)
    end;

-- Where the noise of a time is not known.
create temp macro default_noise() as {{default_noise}}::double;

-- What a tie is. `gap` is how far the higher of two values is above the lower: 0.05 is 5%.
create temp macro noise_verdict(gap, noise) as
    case when gap <= coalesce(noise, default_noise()) then 'within_noise' when gap > 0 then 'beyond_noise' else 'unknown' end;

-- Sorts versions as their makers do (PEP 440): 1.3.0.dev1, 1.3.0rc9, 1.3.0rc10, 1.3.0, 1.3.0.post1. A name that is no
-- version, such as a commit's, comes before all that are.
create temp macro version_key(version) as list_transform(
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
create temp macro peak_of(class, fp32, fp16, fp8, fp4, int8) as
    case class when 1 then fp32 when 2 then fp16 when 3 then fp8 when 4 then fp4 when 5 then int8 end;

-- The most arithmetic that a kernel could do. It may narrow its inputs to the weights' dtype.
create temp macro highest_peak(input_class, weight_class, fp32, fp16, fp8, fp4, int8) as
    case when peak_of(input_class, fp32, fp16, fp8, fp4, int8) > 0 then greatest(
        peak_of(input_class, fp32, fp16, fp8, fp4, int8), peak_of(weight_class, fp32, fp16, fp8, fp4, int8)
    ) end;

-- How many times faster a timing is than its GPU can be. What fits in the cache need not come from memory.
create temp macro times_peak(tflops, gb_per_s, traffic, peak_tflops, memory_gb_per_s, cache_mib) as
    greatest(tflops / peak_tflops, gb_per_s * (1 - cache_mib * 1048576 / nullif(traffic, 0)) / memory_gb_per_s);

-- Whether a row of `timings` belongs in a plot or a comparison. Contests' runs and older snapshots were never judged,
-- which a null is_latest tells, so those that beat the peak are left out here.
create temp macro is_comparable(is_eligible, is_spike, is_latest, beats_peak) as
    is_eligible and not is_spike and (is_latest is not null or not beats_peak);

-- A shape's sizes that an estimate interpolates, with the swept one first. Null in a family that is not estimated.
create temp macro slice_sizes(family, axes) as {{slice_sizes}};
create temp macro is_whole_shape(sizes) as list_count(sizes) = len(sizes) and list_min(sizes) > 0;

-- Its other axes, which all the timings of a slice share. A prefill's cache grows with its new tokens.
create temp macro slice_options(family, axes, "window", cached) as json_merge_patch(axes::json, {{slice_sizes_out}}, json_object(
    'window', "window" is not null, 'cached', case when ends_with(family, '_prefill') then cached else 0 end
))::varchar;
