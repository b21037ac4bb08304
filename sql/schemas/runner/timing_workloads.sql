-- Each distinct workload of the timings. From timings/workloads.sql.
-- workload_id: From its digest.
-- axes: Canonical JSON.
-- input_dtype: Of the inputs.
-- weight_dtype: Of the weights or the KV cache.
create table timing_workloads (
    workload_id bigint, workload_digest varchar, source varchar, operation_digest varchar, axes varchar,
    input_dtype varchar, weight_dtype varchar, output_dtype varchar, scaling varchar, family varchar
);
