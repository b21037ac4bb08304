-- What the sources of serving runs share.

create temp macro as_positive(text) as nullif(as_amount(text), 0);
create temp macro as_size(text) as case when as_integer(text) between 1 and 1e9 then as_integer(text) end;

-- As the library tables name them. Any other keeps its own name.
create temp macro serving_gpu(name) as
    case
        when regexp_full_match(lower(name), 'h100(_sxm)?') then 'NVIDIA H100 80GB HBM3'
        when regexp_full_match(lower(name), 'b300(_sxm)?') then 'NVIDIA B300 SXM6 AC'
        when regexp_full_match(lower(name), 'g?[bh]\d00(_sxm)?') then 'NVIDIA ' || replace(upper(name), '_SXM', '')
        when regexp_full_match(lower(name), 'mi\d{3}x') then 'AMD Instinct ' || upper(name)
        else name
    end;

-- Upstreams say only fp4. AMD's GPUs have no nvfp4, and gpt-oss and DeepSeek-V4 are published in mxfp4.
create temp macro serving_dtype(stated, model, gpu) as
    case
        when contains(model, 'gpt-oss') then 'mxfp4'
        when stated = 'fp4' and (starts_with(gpu, 'AMD') or contains(model, 'DeepSeek-V4')) then 'mxfp4'
        when stated = 'fp4' then 'nvfp4'
        else stated
    end;

-- Dynamo's images are tagged with its own version, and not with that of the library inside.
create temp macro serving_version(version, image) as
    case when contains(image, 'ai-dynamo') then 'dynamo-' || version else version end;

-- InferenceX's lengths are uniform between 80% and 100% of the stated one.
create temp macro inferencex_mean(tokens) as round(0.9 * tokens)::bigint;
