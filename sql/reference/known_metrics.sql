-- What values can measure, each in one unit and with one direction. A source may add its own: see schemas/metrics.sql.
from (values
    ('latency', 'ns', false, 'time'),
    ('score', 's', false, 'time'),
    ('peak_memory', 'MiB', false, 'peak memory'),
    ('throughput', 'TFLOP/s', true, 'TFLOP/s'),
    ('bandwidth', 'GB/s', true, 'GB/s'),
    ('rate', '1/s', true, 'rate'),
    ('sol_score', 'ratio', true, 'SOL score'),
    ('output_token_throughput_tps', 'tokens_s', true, 'tokens a second')
) as metrics(metric, unit, higher_is_better, title)
