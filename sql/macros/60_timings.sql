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

create temp macro config_id_of(cohort_prefix, implementation_digest, status, caveat, operation_digest, environment_digest) as
    clustered_id(digest_of(concat(cohort_prefix, implementation_digest, status, caveat)), operation_digest, environment_digest);

create temp macro group_of(operation_digest, environment_digest) as
    clustered_id(digest_of(operation_digest || environment_digest), operation_digest, environment_digest);

-- Rounded to 14 digits, so that 0.514082 ms is 514082 ns.
create temp macro scaled(value, scale) as
    case
        when scale = 1 or value = 0 then value
        else round(value * scale, (13 - floor(log10(abs(value * scale))))::integer)
    end;

-- A size and a time as one integer, which sorts by the size.
create temp macro sweep_point(size, log_ns) as (least(size, (1::bigint << 42) - 1) << 20) + floor(least(log_ns, 50) * 1e4)::bigint;
create temp macro point_size(point) as point >> 20;
create temp macro point_log_ns(point) as (point & 1048575) / 1e4;

-- Of a sweep's sorted points, those that are far slower than their neighbours. The last has only a smaller one, so it
-- is allowed to grow with the square of the size.
create temp macro spikes_among(points) as list_filter(points, lambda _point, _at: case
    when _at = 1 then point_log_ns(_point) - point_log_ns(points[2]) > ln(3)
    when point_log_ns(_point) - point_log_ns(points[_at - 1]) <= ln(2) then false
    when _at < len(points) then point_log_ns(_point) - point_log_ns(points[_at + 1]) > ln(2)
    else point_log_ns(_point) - point_log_ns(points[-2]) > ln(5) + 2 * ln(point_size(_point) / point_size(points[-2]))
end);
