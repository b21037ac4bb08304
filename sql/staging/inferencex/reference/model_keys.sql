-- The Hub id for each of InferenceX's keys. A run with another key keeps that as its model.
from (values
    ('dsr1', 'deepseek-ai/DeepSeek-R1-0528'), ('dsv4', 'deepseek-ai/DeepSeek-V4-Pro'),
    ('llama70b', 'meta-llama/Llama-3.3-70B-Instruct'), ('gptoss120b', 'openai/gpt-oss-120b'),
    ('qwen3.5', 'Qwen/Qwen3.5-397B-A17B'), ('glm5', 'zai-org/GLM-5'), ('glm5.1', 'zai-org/GLM-5.1'),
    ('kimik2.5', 'moonshotai/Kimi-K2.5'), ('minimaxm2.5', 'MiniMaxAI/MiniMax-M2.5'), ('minimaxm3', 'MiniMaxAI/MiniMax-M3')
) as keys(model_key, hub_id)
