-- MLPerf's language-model benchmarks, with their datasets and latency bounds as KernelIndex names them.
-- It lacks gptj (v4.1 and v5.0) and llama2-70b-interactive (v5.0): theirs are model-recalled, not checked against
-- MLPerf's rules. GPT-J does not stream, so its bound is on the whole request.
from read_csv(getvariable('folder') || '/serving_benchmarks.csv', auto_detect = false, header = true, columns = {
    model: 'varchar', scenario: 'varchar', model_title: 'varchar', dataset: 'varchar', quality_policy: 'varchar',
    ttft_ms: 'integer', tpot_ms: 'integer', request_ms: 'integer'
})
