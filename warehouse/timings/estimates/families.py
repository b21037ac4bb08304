"""What each family's time depends on: its axes, their usual values, and the work that they imply."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Sizes = SimpleNamespace
"""An array for each axis."""
TILES = (16, 32, 64, 128, 256)


@dataclass(frozen=True)
class Family:
    sizes: tuple[str, ...]
    """The axes that are interpolated. The first is the one that tables sweep most finely."""
    usual: Mapping[str, Any]
    costs: Callable[[Sizes], list[Array]]
    """Amounts of work. A table's trend is a blend of them, and none may fall as a size grows."""
    likeness: Callable[[Sizes], list[tuple[Array, float]]]
    """Quantities, each with a weight for its logarithm, in which two sweeps are near when they behave alike."""
    work: Callable[[Sizes, float, float], tuple[Array, Array]]
    """The least FLOPs and bytes, given the bytes of an input and of a weight or a cached value."""
    needed: tuple[str, ...] = ()
    """Axes that are not interpolated, and have no usual value."""
    same_as: Mapping[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()
    """Axes that tell where a shape came from, and change no work."""
    is_tiled: bool = False
    bends: bool = True
    """Whether it follows a fitted trend. A collective changes its protocol too often, so it goes in straight lines."""

    def named(self, points: Array) -> Sizes:
        return Sizes(**dict(zip(self.sizes, np.asarray(points, float).T, strict=True)))

    def position(self, size: Array) -> Array:
        """Along the sweep. A GEMM's rows are padded to a tile, so 129 is nearer to 160 than to 128."""
        if not self.is_tiled:
            return np.asarray(np.log2(size))
        return np.asarray(
            0.25 * np.log2(size) + 0.75 * np.mean([np.log2(_padded(size, tile)) for tile in TILES], axis=0)
        )


def _padded(size: Array, tile: int) -> Array:
    return np.asarray(np.ceil(size / tile) * tile)


def _gemm_costs(s: Sizes) -> list[Array]:
    tiled = [_padded(s.m, tile) * _padded(s.n, 128) * s.k for tile in (64, 128)]
    return [s.k, *(s.batch * cost for cost in (s.n * s.k, s.m * s.k, s.m * s.n, s.m * s.n * s.k, *tiled))]


def _gemm_work(s: Sizes, inputs: float, weights: float) -> tuple[Array, Array]:
    return 2 * s.batch * s.m * s.n * s.k, s.batch * (inputs * s.m * (s.k + s.n) + weights * s.n * s.k)


def _pairs(length: Array, window: Array) -> Array:
    """Scored under a causal mask."""
    seen = np.minimum(length, window)
    return np.asarray(seen * (seen + 1) / 2 + (length - seen) * seen)


def _prefill_costs(s: Sizes) -> list[Array]:
    width, heads, padded = s.qk_dim + s.v_dim, s.batch * s.heads, _padded(s.q_len, 128)
    scored = heads * _pairs(s.q_len, s.window)
    return [
        np.minimum(s.q_len, s.window) * width, heads * padded * width, heads * s.q_len * width,
        s.batch * s.kv_heads * s.q_len * width, scored, scored * width, s.batch,
    ]  # fmt: skip


def _decode_costs(s: Sizes) -> list[Array]:
    width, keys = s.qk_dim + s.v_dim, np.minimum(s.kv_len, s.window)
    caches, queries = s.batch * s.kv_heads * width, s.batch * s.heads * width
    return [np.minimum(keys, 1024), keys, caches, queries, caches * keys, caches * _padded(keys, 128), queries * keys]


def _attention_likeness(s: Sizes) -> list[tuple[Array, float]]:
    shared = [(s.qk_dim, 2.0), (s.v_dim, 2.0), (s.window, 1.0), (s.batch, 0.25)]
    return [*shared, (s.batch * s.kv_heads, 0.7), (s.batch * s.heads, 0.7), (s.heads / s.kv_heads, 0.3)]


def used_experts(s: Sizes) -> Array:
    """How many of a rank's experts get a token, if tokens choose evenly."""
    return np.asarray(s.experts * (1 - (1 - np.minimum(s.top_k / (s.experts * s.ep), 1)) ** s.tokens))


def _moe_costs(s: Sizes) -> list[Array]:
    expert, routed = s.hidden * s.intermediate, s.tokens * s.top_k
    return [
        s.hidden,
        expert,
        used_experts(s) * expert,
        routed / s.ep * expert,
        routed * s.hidden,
        routed / s.ep * s.hidden,
    ]


def _moe_work(s: Sizes, inputs: float, weights: float) -> tuple[Array, Array]:
    """Experts without a gate, and every token on the same ones, since no routing can do with less."""
    expert = 2 * s.hidden * s.intermediate
    return 2 * expert * s.tokens * s.top_k / s.ep, expert * weights * np.minimum(s.top_k // s.ep, s.experts)


def _mla_likeness(s: Sizes) -> list[tuple[Array, float]]:
    return [(s.batch, 0.7), (s.heads, 0.5), (s.batch * s.heads, 0.5)]


NO_WINDOW = 2**40
"""Stands for none, where a window is a size."""
_ATTENTION = ("batch", "heads", "kv_heads", "qk_dim", "v_dim", "window")
_FORWARD = {"mask": "causal", "pass": "forward"}
_LATENT = {"latent_dim": 512, "rope_dim": 64, **_FORWARD}
ESTIMATED: Mapping[str, Family] = {
    "gemm": Family(
        ("m", "n", "k", "batch"),
        {"batch": 1},
        _gemm_costs,
        lambda s: [(s.n, 1.0), (s.k, 1.0), (s.batch, 1.0)],
        _gemm_work,
        is_tiled=True,
    ),
    "attention_prefill": Family(
        ("q_len", *_ATTENTION),
        {"window": NO_WINDOW, **_FORWARD},
        _prefill_costs,
        _attention_likeness,
        lambda s, *_: (2 * s.batch * s.heads * _pairs(s.q_len, s.window) * (s.qk_dim + s.v_dim), 0 * s.batch),
        same_as={"v_dim": "qk_dim", "kv_len": "q_len", "q_len": "kv_len"},
    ),
    "attention_decode": Family(
        ("kv_len", *_ATTENTION),
        {"q_len": 1, "window": NO_WINDOW, **_FORWARD},
        _decode_costs,
        _attention_likeness,
        lambda s, _, cached: (
            2 * s.heads * (values := s.batch * np.minimum(s.kv_len, s.window) * (s.qk_dim + s.v_dim)),
            values * s.kv_heads * cached,
        ),
        same_as={"v_dim": "qk_dim"},
    ),
    "mla_prefill": Family(
        ("q_len", "batch", "heads"),
        {"absorbed": False, **_LATENT},
        lambda s: [
            s.q_len, s.batch * s.q_len, *(s.batch * s.heads * n for n in (_padded(s.q_len, 128), s.q_len, s.q_len**2)),
        ],
        _mla_likeness,
        lambda s, *_: (320 * s.batch * s.heads * s.q_len * (s.q_len + 1), 0 * s.batch),  # Heads of 192 and 128.
        same_as={"kv_len": "q_len", "q_len": "kv_len"},
    ),
    "mla_decode": Family(
        ("kv_len", "batch", "heads"),
        {"q_len": 1, **_LATENT},
        lambda s: [
            np.minimum(s.kv_len, 1024), s.kv_len, s.batch, s.batch * s.heads,
            *(s.batch * s.kv_len * n for n in (1, s.heads, _padded(s.heads, 64))),
        ],
        _mla_likeness,
        lambda s, _, cached: (2 * 1088 * s.batch * s.heads * s.kv_len, 576 * s.batch * s.kv_len * cached),
    ),
    "moe": Family(
        ("tokens", "hidden", "intermediate", "experts", "top_k", "ep"),
        {"ep": 1, "gated": True},
        _moe_costs,
        lambda s: [(s.hidden, 1.0), (s.intermediate, 0.7), (s.experts, 0.7), (s.top_k, 1.0), (s.ep, 0.7)],
        _moe_work,
        ignored=("tp",),
    ),
    "collective": Family(
        ("bytes",), {}, lambda s: [s.bytes],
        lambda s: [(s.bytes**0, 1.0)], lambda s, *_: (0 * s.bytes, 0 * s.bytes),
        needed=("kind", "gpus"), bends=False,
    ),
}  # fmt: skip
