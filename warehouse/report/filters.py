"""The few names that the table of boards is filtered by. Upstreams have several for one GPU or one operation."""

import re
from collections.abc import Iterable

GPUS = {
    "AMD Instinct": r"MI\d{2,3}[AX]?",
    "Intel Arc Pro": r"B[5-7]0",
    "NVIDIA": r"G?[BH][1-3]00|[AH]800|A100|A10G?|[AHL][234]0S?|[LT]4|V100|RTX (?:PRO )?\d{4}(?: Ti)?",
}
# The first that fits is the one.
OPERATIONS = {
    "loss": "loss|entropy|jsd|kl.div|tvd",
    "linear attention": "linear_attention|ssm",
    "attention": "attention|mla|paged",
    "gemm": "gem[mv]",
    "moe": "moe",
    "norm": "norm",
    "rope": "rope",
    "mlp and activation": "mlp|glu|relu",
    "quantization": "quanti",
    "convolution": "conv",
    "collective": "collective",
    "softmax": "softmax|sparsemax",
    "reduction, scan and sort": "reduction|scan|sort|histogram",
    "elementwise": "elementwise",
}


def gpu_families(products: Iterable[str]) -> list[str]:
    """A system may have several. An unknown product keeps its name."""
    found = set()
    for product in products:
        named = [
            f"{maker} {each}" for maker, model in GPUS.items() for each in re.findall(rf"\b(?:{model})\b", product)
        ]
        found.update(named or [product])
    return sorted(found)


def kind_of_operation(family: str | None) -> str:
    return next((kind for kind, words in OPERATIONS.items() if re.search(words, (family or "").lower())), "other")
