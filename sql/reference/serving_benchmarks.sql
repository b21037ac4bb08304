-- MLPerf's language-model benchmarks, with their datasets and latency bounds as KernelIndex names them.
from read_csv(getvariable('reference') || '/serving_benchmarks.csv', auto_detect = false, header = true, columns = {
    model: 'varchar', scenario: 'varchar', model_title: 'varchar', dataset: 'varchar', quality_policy: 'varchar',
    ttft_ms: 'integer', tpot_ms: 'integer'
})
