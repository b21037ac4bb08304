-- For sql/timings/.

create temp macro timing_operation(source, operation, family) as
    named_operation(source, 'timings/' || operation, coalesce(family, operation));

create temp macro timing_dtype(text) as canonical_dtype(as_name(trim(text)));

-- Sixty bits of a digest. Among ten million, two are alike about once in 20,000 warehouses, and a check tells.
create temp macro id_of(digest) as ('0x' || substr(digest, 8, 15))::bigint;

-- 47 bits of a digest, behind 7 of the operation's and 8 of the environment's. Ids of one operation and GPU are then
-- close together, so that a scan for them skips the rest. The top bit makes all ids equally long as text.
create temp macro clustered_id(digest, operation_digest, environment_digest) as
    (1::bigint << 62) | (id_of(operation_digest) >> 53 << 55) | (id_of(environment_digest) >> 52 << 47)
        | (id_of(digest) >> 13);

-- Rounded to 14 digits, so that 0.514082 ms is 514082 ns.
create temp macro scaled(value, scale) as
    case
        when scale = 1 or value = 0 then value
        else round(value * scale, (13 - floor(log10(abs(value * scale))))::integer)
    end;
