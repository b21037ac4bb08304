-- Tables that their own upstream says are broken. A fault that nobody has admitted does not belong here: find a rule
-- for it in intermediate/slice_faults.sql.
-- gpu: Part of the GPU's name. Null for all.
-- from_version: The first version with the fault. Null if all earlier ones have it.
-- fixed_version: The first version without it.
-- is_windowed: Whether the slices with a window have the fault, or those without. Null for both.
from (values
    (
        'aiconfigurator', 'trtllm', 'generation_attention', null, null, '1.3.0rc20', null,
        'Before TensorRT-LLM 1.3.0rc20 the collector allocated keys without values, so a long decode read half of '
        'its bytes (fixed in ai-dynamo/aiconfigurator dec5f4cd2).'
    ),
    (
        'aiconfigurator', 'sglang', 'generation_attention', 'L40S', '0.5.12', '0.5.13', false,
        'The collector passed a window_size of 0 to SGLang as a real window, so the time does not depend on the '
        'length (fixed in ai-dynamo/aiconfigurator e23be5a79).'
    )
) as faults(source, library, operation, gpu, from_version, fixed_version, is_windowed, admission)
