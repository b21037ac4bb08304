"""What kind of work a kernel is, by its operation's name or else by its own."""

import re

CATEGORIES = GEMM, CONVOLUTION, ATTENTION, EXPERTS, OTHER, SMALL, COLLECTIVE, COPY = (
    *("gemm", "convolution", "attention", "experts", "other", "small", "collective", "copy"),
)
"""Where several run at once, the time is the first one's. So a collective has only what no compute hides."""
IDLE = "idle"
LONGEST_SMALL_US = 20
"""For a kernel whose name tells nothing."""
# The first that fits is the one, so a fused kernel counts as its heaviest part.
BY_NAME = {
    COLLECTIVE: r"nccl|rccl|all_?reduce|all_?gather|reduce_?scatter|all_?to_?all"
    r"|cross_device_reduce|deep_?ep|param_comms",
    EXPERTS: r"moe|expert|matmul_ogs|grouped_?(ge)?mm|routing|bitmatrix|_topk_forward"
    r"|topk_?(gating|softmax)|finalize_matmul|^bmm_\w*(e2m1|e4m3)|groupproblemshape",
    ATTENTION: r"attention|attn|fmha|flash_?(fwd|bwd)|flash::|(\b|_)(mha|mla|sdpa)(\b|_)|batch(prefill|decode)"
    r"|reduce_segments|mergestates|^_fwd(_grouped)?_kernel|gated_delta|mamba|selective_s|causal_conv1d",
    CONVOLUTION: r"conv(?!ert)|fprop|dgrad|wgrad|winograd|im2.?col|col2.?im|igemm_|bwd_weight|bwd_data",
    GEMM: r"cijk_|nvjet|gem[mv]|matmul|(::|_)(add|badd)?b?mm(\b|_)|cutlass|marlin|machete|splitk|triton_tem",
    COPY: r"copy|memcpy|memset|transpose|aten::cat\b",
    SMALL: r"aten::|at::native|norm|softmax|rotary|rope|silu|gelu|act_and_mul|elementwise|reduce|cache|quant|triton_",
}
PATTERNS = {category: re.compile(pattern) for category, pattern in BY_NAME.items()}
HEAVY = (COLLECTIVE, EXPERTS, ATTENTION, CONVOLUTION, GEMM)
LONGEST_NAME = 400
"""Beyond this, a kernel's name is its templates' arguments."""


def category_of(operation: str | None, kernel: str, mean_us: float) -> str:
    """All the kernels of a heavy operation are its own, but for the collectives inside it."""
    by_operation, by_kernel = (_by_name(name) for name in (operation or "", kernel))
    if by_kernel != COLLECTIVE and by_operation in HEAVY:
        return by_operation
    if by_kernel in HEAVY and by_operation != COPY:
        return by_kernel
    return by_operation or by_kernel or (SMALL if mean_us < LONGEST_SMALL_US else OTHER)


def _by_name(name: str) -> str | None:
    name = name[:LONGEST_NAME].lower()
    if name.startswith(("triton_poi", "triton_red", "triton_per")):  # Named after all that lies around them.
        return SMALL
    return next((category for category, pattern in PATTERNS.items() if pattern.search(name)), None)
