-- Each change to a board's harness or cases, from the history of gpu-mode/reference-kernels up to f83cb92.
-- The times are those of commits, not of deployments.
select
    *,
    row_number() over (partition by source, board order by started_at)::integer as harness_period,
    lead(started_at) over (partition by source, board order by started_at) as ended_at
from read_csv(getvariable('folder') || '/harness_periods.csv', auto_detect = false, header = true, columns = {
    source: 'varchar', board: 'varchar', started_at: 'timestamptz', change: 'varchar', statistic: 'varchar',
    timer: 'varchar', case_count: 'integer', clears_cache: 'boolean', uses_graph: 'boolean'
})
