"""What a server's annotations tell of each step. Their form changes between versions."""

import re
from typing import NamedTuple

SGLANG = re.compile(r"step\[(\w+) bs=(\d{1,7})\b")
VLLM = re.compile(r"execute_(?:\d+_)?context_(\d{1,7})\([^)]*\)_generation_(\d{1,7})\((?:sq(\d{1,7})sk(\d{1,12}))?")


class Step(NamedTuple):
    start: float
    end: float
    batch: int | None
    """None unless it only decodes, one token for each request."""
    cached_tokens: int | None = None
    """Of all its requests."""


def step_of(annotation: str, start: float, us: float) -> Step | None:
    if found := SGLANG.match(annotation):
        return Step(start, start + us, int(found[2]) or None if found[1] == "DECODE" else None)
    if found := VLLM.match(annotation):
        prefills, batch, tokens, cached = (each and int(each) for each in found.groups())
        is_decode = not prefills and tokens in (None, batch)
        return Step(start, start + us, int(batch) or None if is_decode else None, int(cached) if cached else None)
    return None
