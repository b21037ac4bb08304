-- How the contests' operations read in the common vocabulary. The first rule that fits wins, and one with no rule keeps
-- its family and axes. The rules are model-written, from the operations' definitions.
-- name: A pattern for the whole name. SOL's copies of FlashInfer's problems have a number in front.
-- axes: `axis=value`, where a value is one of the case's axes, `a op b`, or JSON. Null keeps the case's own.
-- dtypes: Of the input, the weights and the output, and the scaling. Without them, the inputs' one floating-point dtype.
with rules(priority, sources, name, family, axes, dtypes) as (values
    (1, 'flashinfer|sol', '(\d+_)?gemm_n\d+_k\d+', 'gemm', 'batch=1 m=m n=n k=k', null),
    -- These boards declare int8 or bf16 tensors, so the name is trusted.
    (2, 'flashinfer', 'gemm_fp4_e2m1_.*', 'gemm', 'batch=1 m=m n=n k=k', ['fp4_e2m1']),
    (3, 'flashinfer', 'gemm_fp4_fp8_.*', 'gemm', 'batch=1 m=m n=n k=k', ['fp8_e4m3', 'fp4_e2m1']),
    (4, 'flashinfer', 'gemm_mxfp4_out_nvfp4_.*', 'gemm', 'batch=1 m=m n=n k=k', ['mxfp4', null, 'nvfp4']),
    (5, 'flashinfer', 'gemm_mxfp4_.*', 'gemm', 'batch=1 m=m n=n k=k', ['mxfp4']),
    (6, 'flashinfer', 'gemm_nvfp4_.*', 'gemm', 'batch=1 m=m n=n k=k', ['nvfp4']),
    (7, 'flashinfer', 'grouped_gemm_fp8_fp4_.*', 'grouped_gemm', 'groups=g m=m n=n k=k', ['fp8_e4m3', 'fp4_e2m1']),
    (8, 'flashinfer', 'grouped_gemm_mxfp8_mxfp4_.*', 'grouped_gemm', 'groups=g m=m n=n k=k', ['mxfp8', 'mxfp4']),
    (9, 'flashinfer', 'grouped_gemm_nvfp4_.*', 'grouped_gemm', 'groups=g m=m n=n k=k', ['nvfp4']),
    (10, 'flashinfer', 'grouped_gemm_.*', 'grouped_gemm', 'groups=g m=m n=n k=k', null),
    (11, 'flashinfer', 'sparse_gemm_.*', 'sparse_gemm', null, null),
    (12, 'flashinfer|sol', '(\d+_)?gqa_paged_decode_.*', 'attention_decode',
        'batch=len_indptr-1 q_len=1 pages=num_kv_indices page_size=page_size heads=num_qo_heads kv_heads=num_kv_heads '
        'qk_dim=head_dim v_dim=head_dim mask="causal" pass="forward"', null),
    (13, 'flashinfer|sol', '(\d+_)?gqa_(paged|ragged)_prefill_causal_.*', 'attention_prefill',
        'batch=len_indptr-1 total_q=total_q total_kv=total_kv pages=num_kv_indices page_size=page_size '
        'heads=num_qo_heads kv_heads=num_kv_heads qk_dim=head_dim v_dim=head_dim mask="causal" pass="forward"', null),
    (14, 'flashinfer|sol', '(\d+_)?mla_paged_decode_.*', 'mla_decode',
        'batch=len_indptr-1 q_len=1 pages=num_kv_indices page_size=page_size heads=num_qo_heads '
        'latent_dim=head_dim_ckv rope_dim=head_dim_kpe mask="causal" pass="forward"', null),
    (15, 'flashinfer|sol', '(\d+_)?mla_(paged|ragged)_prefill_causal_.*', 'mla_prefill',
        'batch=len_indptr-1 total_q=total_q total_kv=total_kv pages=num_kv_indices page_size=page_size '
        'heads=num_qo_heads kv_heads=num_kv_heads qk_dim=qk_dim v_dim=vo_dim latent_dim=head_dim_ckv '
        'rope_dim=head_dim_kpe mask="causal" pass="forward"', null),
    (16, 'flashinfer|sol', '(\d+_)?rmsnorm_h\d+', 'norm',
        'kind="rms_norm" rows=batch_size hidden=hidden_size residual=false pass="forward"', null),
    (17, 'flashinfer|sol', '(\d+_)?fused_add_rmsnorm_h\d+', 'norm',
        'kind="rms_norm" rows=batch_size hidden=hidden_size residual=true pass="forward"', null),
    (18, 'flashinfer|sol', '(\d+_)?moe_fp8_block_scale_.*', 'moe',
        'tokens=seq_len hidden=hidden_size intermediate=intermediate_size experts=num_local_experts '
        'ep=num_experts//num_local_experts', ['fp8_e4m3', null, null, 'block']),
    (19, 'flashinfer', 'gdn_.*', 'linear_attention',
        'variant="gdn" batch=batch_size seq_len=seq_len total_tokens=total_seq_len heads=num_v_heads '
        'k_heads=num_k_heads qk_dim=head_size v_dim=head_size', null),
    (20, 'sol', '.*', 'layer', null, null),
    (21, 'kernelbot', 'amd-fp8-mm', 'gemm', 'batch=1 m=m n=n k=k', ['fp8_e4m3fnuz', null, 'bf16', 'block']),
    (22, 'kernelbot', 'amd-mxfp4-mm', 'gemm', 'batch=1 m=m n=n k=k includes_quantisation=true', ['mxfp4']),
    (23, 'kernelbot', 'matmul(_v2)?', 'gemm', 'batch=1 m=m n=n k=k', null),
    (24, 'kernelbot', 'nvfp4_gemm', 'gemm', 'batch=l m=m n=n k=k', ['nvfp4']),
    (25, 'kernelbot', 'nvfp4_gemv', 'gemm', 'batch=l m=m n=1 k=k', ['nvfp4']),
    (26, 'kernelbot', '.*nvfp4_dual_gemm', 'dual_gemm', 'batch=l m=m n=n k=k', ['nvfp4']),
    (27, 'kernelbot', 'nvfp4_group_gemm', 'grouped_gemm', 'groups=g m=m n=n k=k', ['nvfp4']),
    (28, 'kernelbot', 'amd-mla-decode', 'layer', null, null),
    (29, 'kernelbot', 'amd-mixed-mla', 'mla_decode',
        'batch=batchsize q_len=qseqlen kv_len=kvseqlen heads=num_heads latent_dim=kv_lora_rank '
        'rope_dim=qk_rope_head_dim pass="forward"', null),
    (30, 'kernelbot', 'amd-mixture-of-experts', 'moe',
        'tokens=bs*seqlen hidden=dhidden intermediate=dexpert experts=nroutedexperts top_k=nexpertspertoken '
        'shared_experts=nsharedexperts', null),
    (31, 'kernelbot', 'amd-moe-mxfp4', 'moe',
        'tokens=bs hidden=dhidden intermediate=dexpert experts=nroutedexperts top_k=nexpertspertoken '
        'shared_experts=nsharedexperts', ['bf16', 'mxfp4']),
    (32, 'kernelbot', 'gated_deltanet_.*', 'linear_attention', 'variant="gdn" batch=b seq_len=t heads=h qk_dim=k v_dim=v', null),
    -- What has none of those names is no plain GEMM, whatever its source's family says.
    (33, 'kernelbot', '.*gemm.*', 'other_gemm', null, null),
    (34, 'liger', 'rms_norm', 'norm', 'kind="rms_norm" rows=m hidden=h residual=false', null),
    (35, 'liger', 'fused_add_rms_norm', 'norm', 'kind="rms_norm" rows=m hidden=h residual=true', null),
    (36, 'liger', 'megatron_rms_norm', 'norm', 'kind="rms_norm" rows=b*s hidden=h residual=false', null),
    (37, 'liger', 'layer_norm', 'norm', 'kind="layer_norm" rows=m hidden=n residual=false', null),
    (38, 'liger', 'fused_moe', 'moe', 'tokens=t hidden=h intermediate=intermediate_dim experts=e top_k=k', null)
)

from rules
