-- One spelling for the names that upstreams spell in many ways. `kwh find` reads this file too.

create temp macro snake_case(text) as trim(regexp_replace(lower(text), '[^a-z0-9]+', '_', 'g'), '_');
create temp macro kebab_case(text) as replace(snake_case(text), '_', '-');

create temp macro argument_name(text) as
    if(regexp_matches(lower(text), '^[a-z]'), '', 'x_') || regexp_replace(lower(text), '[^a-z0-9_]', '_', 'g');

create temp macro dtype_name(text) as coalesce(
    map {
        'bfloat16': 'bf16', 'float16': 'fp16', 'half': 'fp16', 'float32': 'fp32', 'float': 'fp32', 'float64': 'fp64',
        'double': 'fp64', 'float8_e4m3fn': 'fp8_e4m3', 'float8_e4m3': 'fp8_e4m3', 'float8_e5m2': 'fp8_e5m2',
        'float4_e2m1': 'fp4_e2m1'
    }[lower(text)],
    argument_name(text)
);

-- The vocabulary's spelling. dtype_name is KernelIndex's, which digests depend on.
create temp macro canonical_dtype(text) as
    replace(dtype_name(regexp_replace(text, '(?i)^torch\.', '')), 'float8_e4m3fnuz', 'fp8_e4m3fnuz');
