-- The common vocabulary: axes as typed columns, and the work that they imply. docs/vocabulary.md has the formulas.

-- A rule's `axis=value axis=value`, applied to a map of a case's own axes.
create temp macro ruled_axes(rules, known) as canonical_json(json_strip_nulls(to_json(map_from_entries(list_transform(
    string_split(rules, ' '), lambda _rule: (
        split_part(_rule, '=', 1),
        list_transform([split_part(_rule, '=', 2)], lambda _value: case
            when json_valid(_value) then _value::json
            when regexp_full_match(_value, '\w+') then known[_value]
            else to_json(arithmetic(_value, known))
        end)[1]
    )
)))));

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
    "min_fill": "DOUBLE", "gated": "BOOLEAN", "absorbed": "BOOLEAN", "shared_experts": "BIGINT"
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
-- least bytes moved) where a formula is safe. A null among a formula's terms gives null.
create temp macro with_work(rows) as table
    with _typed as (select *, typed_axes(axes) as _a from query_table(rows)),

    _sized as (
        select
            *,
            dtype_bits(input_dtype) / 8 as _input,
            coalesce(dtype_bits(weight_dtype) / 8, _input) as _weight,
            coalesce(dtype_bits(output_dtype) / 8, _input) as _output,
            coalesce(_a.pass, 'forward') = 'forward' as _is_forward,
            case when _a.min_fill is null and _a.kv_len is not null then coalesce(_a.batch, 1)::double end as _dense_batch,
            _dense_batch * _a.heads * scored_pairs(_a.q_len, _a.kv_len, _a.mask, _a."window") as _pairs,
            _dense_batch * scored_pairs(1, _a.kv_len, _a.mask, _a."window") as _keys
        from _typed
    )

    select
        * exclude (_a, _input, _weight, _output, _is_forward, _dense_batch, _pairs, _keys),
        _a.* exclude (min_fill, gated, absorbed, shared_experts),
        case
            when family = 'gemm' then 2::double * coalesce(_a.batch, 1) * _a.m * _a.n * _a.k
            when starts_with(family, 'attention_') and _is_forward then 2 * _pairs * (_a.qk_dim::double + _a.v_dim)
            when starts_with(family, 'attention_') and _a.pass = 'backward'
                then 2 * _pairs * (3::double * _a.qk_dim + 2::double * _a.v_dim)
            when family = 'mla_decode' or (family = 'mla_prefill' and _a.absorbed and _is_forward)
                then 2 * _pairs * (2::double * _a.latent_dim + _a.rope_dim)
            when family = 'moe' and coalesce(_a.ep, 1) = 1 and coalesce(_a.shared_experts, 0) = 0 and _is_forward
                then 2::double * (2 + _a.gated::integer) * _a.tokens * _a.top_k * _a.hidden * _a.intermediate
        end as flops,
        case
            when family = 'gemm' then coalesce(_a.batch, 1)
                * (_input * _a.m * _a.k + _weight * _a.n * _a.k + _output * _a.m * _a.n)
            when family = 'attention_decode' then _keys * _a.kv_heads * (_a.qk_dim::double + _a.v_dim) * _weight
            when family = 'mla_decode' then _keys * (_a.latent_dim::double + _a.rope_dim) * _weight
            when family = 'norm' and _is_forward then 2 * _input * _a."rows" * _a.hidden
            -- Bus bandwidth, as nccl-tests counts it.
            when family = 'collective' and _a.gpus > 1
                then _a.bytes * ((_a.gpus - 1) / _a.gpus) * case when _a.kind = 'all_reduce' then 2 else 1 end
        end as traffic,
        peak_class(input_dtype) as input_class, peak_class(weight_dtype) as weight_class
    from _sized;
