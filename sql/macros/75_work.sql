-- Axes as typed columns, and the work that they imply. Estimates read this file too.
-- What stands in double braces comes from warehouse/kernels, where each family has its formulas.

create temp macro peak_margin() as {{peak_margin}};
create temp macro launch_ns() as {{launch_ns}};

create temp macro dtype_bits(dtype) as try_cast(regexp_extract(dtype, '(?:fp|bf|float|int)(\d+)', 1) as integer);

-- Which of a GPU's peaks a dtype is computed at, as a place in [fp32, fp16, fp8, fp4, int8].
create temp macro peak_class(dtype) as
    case
        when dtype = 'int8' then 5
        when not contains(dtype, 'int') then list_position([32, 16, 8, 4], dtype_bits(dtype))
    end::tinyint;

create temp macro typed_axes(axes) as json_transform(axes, '{
    "batch": "BIGINT", "groups": "BIGINT", "m": "BIGINT", "n": "BIGINT", "k": "BIGINT", "layout": "VARCHAR",
    "bias": "BOOLEAN", "includes_quantisation": "BOOLEAN",
    "q_len": "BIGINT", "kv_len": "BIGINT", "total_q": "BIGINT", "total_kv": "BIGINT", "heads": "BIGINT",
    "kv_heads": "BIGINT", "qk_dim": "BIGINT", "v_dim": "BIGINT", "latent_dim": "BIGINT", "rope_dim": "BIGINT",
    "mask": "VARCHAR", "window": "BIGINT", "page_size": "BIGINT", "pass": "VARCHAR",
    "tokens": "BIGINT", "hidden": "BIGINT", "intermediate": "BIGINT", "experts": "BIGINT", "top_k": "BIGINT",
    "routing": "VARCHAR", "tp": "BIGINT", "ep": "BIGINT",
    "kind": "VARCHAR", "rows": "BIGINT", "residual": "BOOLEAN", "gpus": "BIGINT", "bytes": "BIGINT",
    "min_fill": "DOUBLE", "gated": "BOOLEAN", "absorbed": "BOOLEAN", "shared_experts": "BIGINT",
    "seq_len": "BIGINT", "k_heads": "BIGINT", "stage": "VARCHAR", "streams": "BIGINT"
}');

-- The pairs of the first so many tokens, each of which sees its own chunk up to itself.
create temp macro chunked_pairs(tokens, chunk) as
    (tokens // chunk) * (chunk * (chunk + 1::double) / 2) + (tokens % chunk) * (tokens % chunk + 1::double) / 2;

-- How many query and key pairs are scored. Under a causal mask the last query sees every key, and each earlier one
-- sees one fewer, up to the window. Under a chunked mask the window is the size of a chunk.
create temp macro scored_pairs(q_len, kv_len, mask, "window") as
    case
        when mask = 'chunked' then case
            when q_len between 0 and kv_len and "window" > 0
            then chunked_pairs(kv_len, "window") - chunked_pairs(kv_len - q_len, "window")
        end
        when mask = 'none' or q_len = 1 then q_len::double * least(kv_len, "window")
        when mask = 'causal' and q_len <= kv_len then list_transform(
            [greatest(least(q_len, "window"::double - (kv_len - q_len + 1)), 0)], lambda _short:
            _short * (kv_len - q_len + 1) + _short * (_short - 1) / 2 + (q_len - _short) * coalesce("window", 0)
        )[1]
    end;

-- Takes family, axes, input_dtype, weight_dtype and output_dtype. Adds the typed axes, and `flops` and `traffic` (the
-- bytes moved) where a formula is safe. `least_flops` and `least_traffic` are those, or else amounts that they cannot
-- be below. A formula may use the columns of _sized, and a null among its terms gives null.
create temp macro with_work(cases) as table
    with _typed as (select * exclude (_a), _a.* from (select *, typed_axes(axes) as _a from query_table(cases))),

    _sized as (
        select
            *,
            dtype_bits(input_dtype) / 8 as input_bytes,
            coalesce(dtype_bits(weight_dtype) / 8, input_bytes) as weight_bytes,
            coalesce(dtype_bits(output_dtype) / 8, input_bytes) as output_bytes,
            coalesce(pass, 'forward') = 'forward' as is_forward,
            case when min_fill is null and kv_len is not null then coalesce(batch, 1)::double end as dense_batch,
            dense_batch * heads * scored_pairs(q_len, kv_len, mask, "window") as pairs,
            dense_batch * scored_pairs(1, kv_len, mask, "window") as cached_keys,
            (2 + coalesce(gated, false)::double) * hidden * intermediate as expert_weights,
            coalesce(nullif(ep, 0), 1) as ranks
        from _typed
    )

    select
        * exclude (
            min_fill, gated, absorbed, shared_experts, input_bytes, weight_bytes, output_bytes, is_forward, dense_batch,
            pairs, cached_keys, expert_weights, ranks, seq_len, k_heads, stage, streams
        ),
        {{flops}} as flops, coalesce(flops, {{least_flops}}) as least_flops,
        {{traffic}} as traffic, coalesce(traffic, {{least_traffic}}) as least_traffic,
        {{sweep_axis}} as sweep_axis, {{swept_size}} as swept_size,
        peak_class(input_dtype) as input_class, peak_class(weight_dtype) as weight_class
    from _sized;
