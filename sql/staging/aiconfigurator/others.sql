-- Every other table: modules that span several kernels, linear attention, and the exchanges of expert parallelism.
-- DeepEP's rows time dispatch and combine, and give a timing for each.
-- fills: timings
-- rejects: Copied tables, computescale, rows without a time above 0, and rows whose fields are unreadable.
-- incremental: files
with sparse_prefills as (
    select record_id, version_id, latency
    from raw_other semi join (from files where table_name in ('dsa_context_module', 'msa_context_module')) using (version_id)
    where latency > 0
),

typed as (
    select
        *,
        other_family = 'linear_attention' as is_linear,
        starts_with(table_name, 'wideep_deepep') as is_deepep,
        library = 'vllm' and table_name = 'gdn' and is_before_vllm_0_24(library_version) as is_old_gdn,
        coalesce(mla_dtype, moe_dtype, bmm_dtype, quant_dtype, quant_type) as given_dtype,
        unnest(case when is_deepep then ['dispatch', 'combine'] else [null] end) as exchange
    from with_file('raw_other', 'files') left join least_times('sparse_prefills') using (version_id)
)

select
    record_id, rejection, table_name as operation, other_family as family,
    input_dtype_of(given_dtype) as dtype,
    coalesce(input_dtype_of(kv_cache_dtype), weight_dtype_of(given_dtype)) as weight_dtype,
    scaling_of(given_dtype) as scaling,
    {
        'batch': batch_size, 'seq_len': seq_len, 'heads': num_v_heads, 'k_heads': num_k_heads, 'qk_dim': head_k_dim,
        'v_dim': head_v_dim, 'variant': case when is_linear then table_name end,
        'sms': case exchange when 'dispatch' then dispatch_sms when 'combine' then combine_sms else sms end,
        'ep_size': ep_size, 'moe_ep_size': moe_ep_size,
        -- One table can time different steps on the same sizes, and those must not be ranked together.
        'stage': case
            when is_linear then kernel_source
            when is_deepep then exchange
            when not ends_with(op_name, '_module') then nullif(op_name, table_name)
        end
    } as axes,
    rest as more_axes,
    gpu,
    case
        when is_deepep then 0
        when table_name = 'moe_a2a' then coalesce(ep_size, 0)
        when contains(table_name, 'alltoall') then coalesce(moe_ep_size, 0)
    end as gpu_count,
    library, library_version as version, kernel_of(kernel_source, given_dtype) as implementation,
    -- The least time of these modules is under 60 µs in a graph, and over 600 µs without one.
    timer_of(gpu, coalesce(
        not used_cuda_graph,
        least_ms > 0.2 and concat(library, ' ', table_name) in ('vllm dsa_context_module', 'sglang msa_context_module')
    )) as timer,
    {'collector': case when is_old_gdn then 'before_vllm_0.24.0' end} as protocol,
    case
        when is_old_gdn then concat_ws(' ',
            'Timed by the collector that was rewritten for vLLM 0.24.0, which could fall back to eager launches unnoticed.',
            file_caveat)
        else file_caveat
    end as caveat,
    'mean' as statistic,
    case when is_deepep or table_name = 'moe_a2a' then 'us' else 'ms' end as unit,
    case exchange
        when 'dispatch' then coalesce(dispatch_avg_t_us, dispatch_transmit_us + coalesce(dispatch_notify_us, 0))
        when 'combine' then coalesce(combine_avg_t_us, combine_transmit_us + coalesce(combine_notify_us, 0))
        else coalesce(latency, avg_ms)
    end as value,
    sample_count, collected_at as observed_at, labels
from typed
