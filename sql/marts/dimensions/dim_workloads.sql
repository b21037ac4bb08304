-- What an operation is run on: one case, or a suite that is scored as a whole.
-- grain: workload_digest
-- materialize: view
-- snapshot: follows dim_cohorts, timing_workloads
-- kind: case or suite.
-- case_count: How many cases it has. 0 for an uncurated suite, whose cases are not known.
-- summary: Its axes, or its size, for people to read.
-- comparator: How correctness is judged.
from build.contest_workloads
union all
select
    workload_digest, operation_digest, 'case', 1, readable_axes(axes),
    list_sort(list_distinct([input_dtype, weight_dtype])), 'none',
    timing_workload_manifest(operation_digest, coalesce(own_axes, axes), input_dtype, weight_dtype, output_dtype, scaling)::json
from build.timing_workloads
