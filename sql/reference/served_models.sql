-- The sizes of the models that are often served. A test holds them equal to what `kwh model` counts.
-- pattern: Matches the name of any model that has these sizes, such as a later or a quantised copy.
-- config: A model of dim_models that has them.
-- active_billions: The layers' weights that one token uses.
-- cache_bytes: What each further token of a request takes in an fp8 cache.
select * replace (
    '(?i)(.*/)?' || pattern || '(-(\d{4}|Instruct|Thinking|Base|BF16|FP8|(NV|MX)?FP4|INT4|AWQ|v2|preview))*' as pattern
)
from (values
    ('DeepSeek-(R1|V3(\.1)?)', 'deepseek-ai/DeepSeek-R1', 671025397760, 35.7, 35136),
    ('DeepSeek-V4-Pro', 'deepseek-ai/DeepSeek-V4-Pro', 1572993826816, 47.9, 5511),
    ('(Meta-)?Llama-3\.[13]-70B', 'meta-llama/Meta-Llama-3.1-70B', 70552387584, 68.5, 163840),
    ('(Meta-)?Llama-3\.1-8B', 'meta-llama/Meta-Llama-3.1-8B', 8029995008, 7.0, 65536),
    ('gpt-oss-120b', 'openai/gpt-oss-120b', 116788838400, 4.6, 18432),
    ('Qwen3-32B', 'Qwen/Qwen3-32B', 32761446400, 31.2, 131072),
    ('Qwen3-235B-A22B', 'Qwen/Qwen3-235B-A22B-FP8', 235092836352, 20.9, 96256),
    ('Qwen3\.5-397B-A17B', 'Qwen/Qwen3.5-397B-A17B', 396343377920, 15.3, 15360),
    ('GLM-5(\.1)?', 'zai-org/GLM-5', 743910014976, 39.9, 61464),
    ('Kimi-K2(\.[56])?', 'moonshotai/Kimi-K2.5', 1026407202816, 30.5, 35136),
    ('MiniMax-M2\.[57]', 'MiniMaxAI/MiniMax-M2.5', 228688920576, 9.8, 126976),
    ('MiniMax-M3', 'MiniMaxAI/MiniMax-M3', 426173792256, 23.5, 76032)
) as models(pattern, config, parameters, active_billions, cache_bytes)
