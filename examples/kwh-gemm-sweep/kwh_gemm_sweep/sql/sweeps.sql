-- A timing for each row.
-- fills: timings
-- rejects: a row with a cell that is empty or cannot be read
select
    record_id, rejection,
    'gemm' as operation, {'m': m, 'n': n, 'k': k} as axes, dtype,
    gpu, library,
    'throughput' as metric, 'TFLOP/s' as unit, tflops as value
from raw_sweep
