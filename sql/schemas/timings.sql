-- One implementation measured on one case. This is all that a source of timings has to fill: sql/timings/ makes the
-- manifests and digests, and follows each row through the loads.
-- record_id: The record that it was read from. One record may give several timings.
-- rejection: Null, or rejected(reason, detail). A row is also rejected if it lacks a column that is marked as needed.
-- operation: Needed. The source's name for what is computed.
-- family: The kind of operation, by default the operation. Use the vocabulary's families and axes where they fit.
-- axes: The case's sizes and options, as a struct such as {'m': 4096, 'bias': true}, a map or JSON. Nulls are left out.
-- more_axes: Further ones, such as a table's `rest`. They are merged with `axes` once for each distinct workload.
-- dtype: Of the inputs. Spellings such as bfloat16 and torch.half are understood.
-- weight_dtype: Of the weights or the KV cache, where that differs.
-- output_dtype: Of the output.
-- scaling: How quantised values are scaled: tensor, row or block.
-- gpu: Needed. The GPU's product name.
-- gpu_count: How many the case ran on. Give 0 for several, where their number is not recorded.
-- gpu_architecture: Such as gfx942, where the product's name does not tell it.
-- software: Versions that make another environment, as a struct, a map or JSON. Timings rank only within one.
-- library: Needed. Whose kernel it is. It is kept in lower case.
-- version: The library's version.
-- implementation: The kernel's name, where the library has several. By default the library.
-- timer: How it was timed, such as cuda_graph. Timings rank only within one.
-- protocol: Anything else about the way of measuring that keeps timings apart, as a struct, a map or JSON.
-- metric: One of dim_metrics.
-- statistic: What the value is, such as mean or median.
-- unit: Needed. Any that reference/known_units.sql can convert to the metric's.
-- value: Needed unless the status is another than passed. It must be above 0.
-- margin: The reported uncertainty of the value, in the same unit.
-- status: passed, or such as failed, skipped or incorrect. Only those that passed are ranked.
-- observed_at: When it was measured, if that is known.
-- project: For a user's own timings, what they are results of.
-- commit: And of which commit.
-- caveat: A sentence that should go with the number wherever it is shown.
-- labels: Details outside the identity, as a struct, a map or JSON.
create table timings (
    record_id bigint not null, rejection struct(reason varchar, detail varchar),
    operation varchar not null, family varchar, axes json, more_axes json,
    dtype varchar, weight_dtype varchar, output_dtype varchar, scaling varchar,
    gpu varchar not null, gpu_count bigint default 1, gpu_architecture varchar, software json,
    library varchar not null, version varchar, implementation varchar,
    timer varchar default 'unspecified', protocol json,
    metric varchar default 'latency', statistic varchar default 'unspecified', unit varchar not null,
    value double not null, margin double, sample_count bigint, status varchar default 'passed', observed_at timestamptz,
    project varchar, "commit" varchar, caveat varchar, labels json
);
