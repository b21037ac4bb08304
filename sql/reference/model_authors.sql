-- Whether an author is a language model, where a source's names tell. The list is model-labelled. On the contests'
-- boards a name tells nothing, since anyone may pick any.
from (values
    ('flashinfer', '(?i)(solution )?(gpt|o\d|gemini|claude|qwen|deepseek|llama|mistral|kimi|glm|grok|minimax)[-_.\d].*', true),
    ('flashinfer', 'baseline', false),
    ('liger', '.*', false)
) as authors(source, pattern, is_model)
