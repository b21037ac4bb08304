-- Reading a library's own operations in the common vocabulary. Their manifests keep their own family and axes, so a
-- reading changes no digest and no key.

create temp macro read_family(source, operation) as
    case when source = 'aiconfigurator' then case
        when operation in ('gdn', 'kda', 'mamba2') then 'linear_attention'
        when regexp_full_match(operation, '(dsa|msa|dsv4_csa|dsv4_hca)_context_module') then 'sparse_prefill'
        when regexp_full_match(operation, '(dsa|msa|dsv4_csa|dsv4_hca)_generation_module') then 'sparse_decode'
        when operation = 'mhc_module' then 'hyper_connection'
        when operation in ('wideep_deepep_ll', 'wideep_deepep_normal', 'moe_a2a', 'trtllm_alltoall') then 'expert_exchange'
    end end;

create temp macro own_axes_of(axes) as json_transform(axes, '{
    "stage": "VARCHAR", "phase": "VARCHAR", "model": "VARCHAR", "architecture": "VARCHAR", "gemm_type": "VARCHAR",
    "comm_backend": "VARCHAR", "heads": "BIGINT", "k_heads": "BIGINT", "qk_dim": "BIGINT", "v_dim": "BIGINT",
    "nheads": "BIGINT", "n_groups": "BIGINT", "d_state": "BIGINT", "head_dim": "BIGINT", "num_heads": "BIGINT",
    "isl": "BIGINT", "step": "BIGINT", "num_tokens": "BIGINT", "num_token": "BIGINT", "hidden_size": "BIGINT",
    "hc_mult": "BIGINT", "num_sites": "BIGINT", "topk": "BIGINT", "num_topk": "BIGINT", "num_experts": "BIGINT",
    "node_num": "BIGINT", "ep_size": "BIGINT", "moe_ep_size": "BIGINT"
}');

-- A table of sparse attention names a model, and not its sizes.
create temp macro sparse_sizes(model) as
    case
        when regexp_matches(model, 'DeepSeek-V3\.2|DeepseekV32') then {'hidden': 7168, 'top_k': 2048}
        when contains(model, 'GlmMoeDsa') then {'hidden': 6144, 'top_k': 2048}
        when contains(model, 'DeepSeek-V4-Flash') then {'hidden': 4096, 'top_k': 512}
        when contains(model, 'DeepSeek-V4-Pro') then {'hidden': 7168, 'top_k': 1024}
        when contains(model, 'MiniMaxM3') then {'hidden': 6144, 'top_k': 2048}
    end;

-- The JSON merge patch that turns its own axes into the vocabulary's. A null takes an axis out.
create temp macro vocabulary_patch(family, operation, own) as
    case family
        -- Mamba's groups and state are a delta net's key heads and their width.
        when 'linear_attention' then to_json({
            'heads': coalesce(own.heads, own.nheads), 'k_heads': coalesce(own.k_heads, own.n_groups),
            'qk_dim': coalesce(own.qk_dim, own.d_state), 'v_dim': coalesce(own.v_dim, own.head_dim),
            'phase': case own.phase when 'context' then 'prefill' when 'generation' then 'decode' else own.phase end,
            'stage': case
                when starts_with(own.stage, 'causal_conv1d') then 'convolution'
                when regexp_matches(own.stage, '^(fused_kda|kda_fused)_decode') then 'fused'
                else 'recurrence'
            end,
            'nheads': null, 'n_groups': null, 'd_state': null, 'head_dim': null, 'd_model': null, 'num_tokens': null
        })
        when 'hyper_connection' then to_json({
            'tokens': own.num_tokens, 'hidden': own.hidden_size, 'streams': own.hc_mult, 'sites': own.num_sites,
            'num_tokens': null, 'hidden_size': null, 'hc_mult': null, 'num_sites': null, 'architecture': null
        })
        when 'expert_exchange' then to_json({
            'stage': coalesce(replace(own.stage, 'alltoall_', ''), own.phase),
            'mode': case
                when operation = 'trtllm_alltoall' then 'nvlink'
                when ends_with(coalesce(own.comm_backend, operation), '_ll') then 'low_latency'
                else 'throughput'
            end,
            -- That table is of the GB200, which has four GPUs to a node.
            'nodes': coalesce(own.node_num, nullif(own.moe_ep_size // 4, 0)), 'gpus': coalesce(own.ep_size, own.moe_ep_size),
            'tokens': coalesce(own.num_tokens, own.num_token), 'hidden': own.hidden_size,
            'top_k': coalesce(own.topk, own.num_topk), 'experts': own.num_experts,
            'phase': null, 'node_num': null, 'ep_size': null, 'moe_ep_size': null, 'num_tokens': null, 'num_token': null,
            'hidden_size': null, 'topk': null, 'num_topk': null, 'num_experts': null
        })
        else to_json({
            'variant': regexp_extract(operation, '[dmc]sa|hca'), 'q_len': own.isl, 'kv_len': try(own.isl + own.step),
            'heads': own.num_heads, 'hidden': sparse_sizes(concat(own.model, own.architecture)).hidden,
            'top_k': case when not contains(operation, 'hca') then sparse_sizes(concat(own.model, own.architecture)).top_k end,
            'weights': replace(own.gemm_type, 'bfloat16', 'bf16'),
            'indexer': case when ends_with(own.stage, '_skip_indexer') then false end,
            'isl': null, 'step': null, 'num_heads': null, 'gemm_type': null, 'stage': null, 'architecture': null,
            'tp_size': null, 'compress_ratio': null
        })
    end;
