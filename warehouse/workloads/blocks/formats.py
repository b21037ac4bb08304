"""The ways in which a linear layer's weights are stored."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    name: str
    bits: float
    """For each weight, with its share of the scales."""
    is_weight_only: bool = False
    """Whether the arithmetic stays in bf16."""
    block: int = 1
    """The side of the square of weights that shares a scale."""


def fp8_block(block: int = 128) -> Format:
    return Format("fp8_block", 8 + 32 / block**2, block=block)


def integers(bits: int, group: int | None, is_weight_only: bool = True) -> Format:
    return Format(f"int{bits}", bits + (16 / group if group else 0), is_weight_only)


BF16, FP8, MXFP8 = Format("bf16", 16), Format("fp8", 8), Format("mxfp8", 8.25)
NVFP4, MXFP4 = Format("nvfp4", 4.5), Format("mxfp4", 4.25)
BY_NAME = {
    each.name: each
    for each in (BF16, FP8, fp8_block(), MXFP8, NVFP4, MXFP4, integers(8, None, False), integers(4, 128))
}
"""What --dtype takes."""
