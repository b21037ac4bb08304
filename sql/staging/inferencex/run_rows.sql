-- Every row of every reply. The latest runs are in the history too, under the same key. Times are in seconds.
-- rejects: a row that is malformed or repeated, or is of an agentic benchmark, which has no fixed lengths
with given as (
    select record_id, version_id, last_version_id, is_private, record, unnest(json_transform(record, '{
        "hardware": "VARCHAR", "framework": "VARCHAR", "model": "VARCHAR", "precision": "VARCHAR", "spec_method": "VARCHAR",
        "disagg": "VARCHAR", "is_multinode": "VARCHAR", "prefill_tp": "VARCHAR", "prefill_ep": "VARCHAR",
        "prefill_dp_attention": "VARCHAR", "prefill_num_workers": "VARCHAR", "decode_tp": "VARCHAR", "decode_ep": "VARCHAR",
        "decode_dp_attention": "VARCHAR", "decode_num_workers": "VARCHAR", "num_prefill_gpu": "VARCHAR",
        "num_decode_gpu": "VARCHAR", "isl": "VARCHAR", "osl": "VARCHAR", "conc": "VARCHAR", "date": "VARCHAR",
        "run_url": "VARCHAR", "image": "VARCHAR", "benchmark_type": "VARCHAR", "offload_mode": "VARCHAR",
        "metrics": {
            "median_tpot": "VARCHAR", "median_ttft": "VARCHAR", "mean_tpot": "VARCHAR", "tput_per_gpu": "VARCHAR",
            "output_tput_per_gpu": "VARCHAR"
        }
    }'))
    from raw_records
),

judged as (
    select
        * exclude (record, is_private), is_private as is_private_record,
        'inferencex:' || left(sha256(json_array(
            hardware, framework, model, "precision", spec_method, disagg, is_multinode, prefill_tp, prefill_ep,
            prefill_dp_attention, prefill_num_workers, decode_tp, decode_ep, decode_dp_attention, decode_num_workers,
            num_prefill_gpu, num_decode_gpu, nullif(offload_mode, 'off'), isl, osl, conc, left(date, 10), run_url
        )::varchar), 24) as row_key,
        coalesce(
            if_not_object(record),
            case when isl is null and osl is null and benchmark_type is not null
                then rejected('OUT_OF_SCOPE', 'it has no fixed lengths, being of the type ' || left(benchmark_type, 80))
            end,
            if_missing('hardware', as_name(hardware), true), if_missing('framework', as_name(framework), true),
            if_missing('model', as_name(model), true), if_missing('disagg', disagg, as_flag(disagg)),
            if_missing('isl', isl, as_size(isl)), if_missing('osl', osl, as_size(osl)),
            if_missing('conc', conc, as_size(conc)), if_missing('date', date, as_time(date)),
            if_missing('decode_tp', decode_tp, as_size(decode_tp)),
            if_missing('median_tpot', metrics.median_tpot, as_positive(metrics.median_tpot)),
            if_malformed('median_ttft', metrics.median_ttft, as_amount(metrics.median_ttft))
        ) as rejection
    from given
)

from with_repeats_rejected('judged')
