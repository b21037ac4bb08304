"""The families of kernel. An entry here is all that the tables, `find` and `estimate` know of one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any

Array = Any
"""NumPy's. It is not imported here, because every command reads this file."""
Sizes = SimpleNamespace
"""An array for each axis."""
NO_WINDOW = 2**40
"""Stands for none, where a window is a size."""
EVEN = "even"
"""The routing that is assumed of a model or of a user's kernel. No table states it."""


@dataclass(frozen=True)
class Estimation:
    """How a family's times are interpolated. docs/estimates.md has the method."""

    other_sizes: tuple[str, ...]
    """The axes that are interpolated besides the sweep."""
    costs: Callable[[Sizes], list[Array]]
    """Amounts of work. A table's trend is a blend of them, and none may fall as a size grows."""
    likeness: Callable[[Sizes], list[tuple[Array, float]]]
    """Quantities, each with a weight for its logarithm, in which two sweeps are near when they behave alike."""
    usual: Mapping[str, Any] = field(default_factory=dict)
    needed: tuple[str, ...] = ()
    """Axes that are not interpolated, and have no usual value."""
    same_as: Mapping[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()
    """Axes that tell where a shape came from, and change no work."""
    load: tuple[str, ...] = ()
    """The sizes that grow with a server's batch or context, besides the sweep."""
    is_tiled: bool = False
    bends: bool = True
    """Whether it follows a fitted trend. A collective changes its protocol too often, so it goes in straight lines."""


@dataclass(frozen=True)
class Family:
    """The formulas are SQL, over the columns that sql/macros/75_work.sql describes. Null means not known."""

    axes: tuple[str, ...] = ()
    """Those that make its shape. Where none is listed, all do."""
    needed: tuple[str, ...] = ()
    """Without these a timing has no shape."""
    synonyms: tuple[str, ...] = ()
    """Other names, each followed by the axes that it implies. Several families may share a name."""
    sweep: str | None = None
    """The axis that tables sweep most finely."""
    flops: str | None = None
    traffic: str | None = None
    """The bytes that it must move."""
    least_flops: str | None = None
    least_traffic: str | None = None
    """Where the true amounts are not known, amounts that they cannot be below."""
    estimation: Estimation | None = None

    @property
    def sizes(self) -> tuple[str, ...]:
        """The axes that an estimate interpolates."""
        return (self.sweep, *self.estimation.other_sizes) if self.sweep and self.estimation else ()


def padded(size: Array, tile: int) -> Array:
    return -(-size // tile) * tile


def _gemm_costs(s: Sizes) -> list[Array]:
    tiled = [padded(s.m, tile) * padded(s.n, 128) * s.k for tile in (64, 128)]
    return [s.k, *(s.batch * cost for cost in (s.n * s.k, s.m * s.k, s.m * s.n, s.m * s.n * s.k, *tiled))]


def _prefill_costs(s: Sizes) -> list[Array]:
    width, heads, seen = s.qk_dim + s.v_dim, s.batch * s.heads, s.q_len.clip(max=s.window)
    scored = heads * (seen * (seen + 1) / 2 + (s.q_len - seen) * seen)
    moved = [heads * padded(s.q_len, 128) * width, heads * s.q_len * width, s.batch * s.kv_heads * s.q_len * width]
    return [seen * width, *moved, scored, scored * width, s.batch]


def _decode_costs(s: Sizes) -> list[Array]:
    width, keys = s.qk_dim + s.v_dim, s.kv_len.clip(max=s.window)
    caches, queries = s.batch * s.kv_heads * width, s.batch * s.heads * width
    return [keys.clip(max=1024), keys, caches, queries, caches * keys, caches * padded(keys, 128), queries * keys]


def _attention_likeness(s: Sizes) -> list[tuple[Array, float]]:
    shared = [(s.qk_dim, 2.0), (s.v_dim, 2.0), (s.window, 1.0), (s.batch, 0.25)]
    return [*shared, (s.batch * s.kv_heads, 0.7), (s.batch * s.heads, 0.7), (s.heads / s.kv_heads, 0.3)]


def _mla_prefill_costs(s: Sizes) -> list[Array]:
    return [s.q_len, s.batch * s.q_len, *(s.batch * s.heads * n for n in (padded(s.q_len, 128), s.q_len, s.q_len**2))]


def _mla_decode_costs(s: Sizes) -> list[Array]:
    read = [s.batch * s.kv_len * heads for heads in (1, s.heads, padded(s.heads, 64))]
    return [s.kv_len.clip(max=1024), s.kv_len, s.batch, s.batch * s.heads, *read]


def _mla_likeness(s: Sizes) -> list[tuple[Array, float]]:
    return [(s.batch, 0.7), (s.heads, 0.5), (s.batch * s.heads, 0.5)]


def _moe_costs(s: Sizes) -> list[Array]:
    expert, routed = s.hidden * s.intermediate, s.tokens * s.top_k
    used = s.experts * (1 - (1 - (s.top_k / (s.experts * s.ep)).clip(max=1)) ** s.tokens)
    return [s.hidden, expert, used * expert, routed / s.ep * expert, routed * s.hidden, routed / s.ep * s.hidden]


def _linear_costs(s: Sizes) -> list[Array]:
    channels, state = s.heads * s.v_dim + 2 * s.k_heads * s.qk_dim, s.heads * s.qk_dim * s.v_dim
    each = [channels, state, s.seq_len * channels, s.seq_len * state, padded(s.seq_len, 64) * state]
    return [s.seq_len, *(s.batch * cost for cost in each)]


def _linear_likeness(s: Sizes) -> list[tuple[Array, float]]:
    return [(s.seq_len, 0.7), (s.heads * s.v_dim, 0.7), (s.qk_dim, 0.7), (s.k_heads * s.qk_dim, 0.2), (s.v_dim, 0.2)]


def _sparse_prefill_costs(s: Sizes) -> list[Array]:
    tokens, chosen = s.batch * s.q_len, s.q_len.clip(max=2048)
    return [s.heads, s.q_len, tokens, tokens * s.heads, tokens * chosen, tokens * chosen * s.heads, tokens * s.q_len]


def _sparse_decode_costs(s: Sizes) -> list[Array]:
    chosen = s.kv_len.clip(max=2048)
    return [s.heads, chosen, s.kv_len, *(s.batch * cost for cost in (1, s.heads, chosen, chosen * s.heads, s.kv_len))]


_LENGTHS = ("q_len", "kv_len", "total_q", "total_kv", "pages")
_HEADS = ("heads", "kv_heads", "qk_dim", "v_dim", "window")
_NEEDED = ("q_len or total_q", "kv_len or total_kv or pages", "heads")
_ATTENTION = ("attention", "attn", "sdpa", "fmha", "flashattention")
_ATTENTION_FLOPS = """
    case when is_forward then 2 * pairs * (qk_dim::double + v_dim)
        when pass = 'backward' then 2 * pairs * (3::double * qk_dim + 2::double * v_dim) end
"""
_LATENT_FLOPS = "2 * pairs * (2::double * latent_dim + rope_dim)"
_FORWARD = {"mask": "causal", "pass": "forward"}
_LATENT = {"latent_dim": 512, "rope_dim": 64, **_FORWARD}
_WHOLE_PROMPT = {"kv_len": "q_len", "q_len": "kv_len"}
_SPARSE = ("sparseattention", *(f"{name} variant={name}" for name in ("dsa", "csa", "hca", "msa")))
_SPARSE_AXES = ("variant", "batch", "q_len", "kv_len", "heads", "hidden", "top_k")
_COLLECTIVES = ("all_reduce", "all_gather", "reduce_scatter", "all_to_all")

FAMILIES: Mapping[str, Family] = {
    "gemm": Family(
        axes=("batch", "m", "n", "k"),
        needed=("m", "n", "k"),
        synonyms=("matmul", "mm", "bmm", "matrixmultiplication"),
        sweep="m",
        flops="2::double * coalesce(batch, 1) * m * n * k",
        traffic="coalesce(batch, 1) * (input_bytes * m * k + weight_bytes * n * k + output_bytes * m * n)",
        estimation=Estimation(
            ("n", "k", "batch"), _gemm_costs, lambda s: [(s.n, 1), (s.k, 1), (s.batch, 1)], {"batch": 1}, is_tiled=True
        ),
    ),
    "grouped_gemm": Family(("groups", "m", "n", "k"), ("m", "n", "k"), ("groupgemm", "groupedmatmul")),
    "attention_prefill": Family(
        axes=("batch", *_LENGTHS, *_HEADS, "page_size", "mask", "pass"),
        needed=(*_NEEDED, "kv_heads", "qk_dim"),
        synonyms=(*_ATTENTION, "gqa", "mha", "prefill"),
        sweep="q_len",
        flops=_ATTENTION_FLOPS,
        estimation=Estimation(
            ("batch", *_HEADS),
            _prefill_costs,
            _attention_likeness,
            {"window": NO_WINDOW, **_FORWARD},
            same_as={"v_dim": "qk_dim", **_WHOLE_PROMPT},
        ),
    ),
    "attention_decode": Family(
        axes=("batch", *_LENGTHS, *_HEADS, "page_size", "mask", "pass"),
        needed=(*_NEEDED, "kv_heads", "qk_dim"),
        synonyms=(*_ATTENTION, "gqa", "mha", "decode"),
        sweep="kv_len",
        flops=_ATTENTION_FLOPS,
        traffic="cached_keys * kv_heads * (qk_dim::double + v_dim) * weight_bytes",
        estimation=Estimation(
            ("batch", *_HEADS),
            _decode_costs,
            _attention_likeness,
            {"q_len": 1, "window": NO_WINDOW, **_FORWARD},
            same_as={"v_dim": "qk_dim"},
            load=("batch",),
        ),
    ),
    "mla_prefill": Family(
        axes=("batch", *_LENGTHS, *_HEADS, "latent_dim", "rope_dim", "page_size", "pass"),
        needed=_NEEDED,
        synonyms=(*_ATTENTION, "mla", "prefill"),
        sweep="q_len",
        flops=f"case when absorbed and is_forward then {_LATENT_FLOPS} end",
        # DeepSeek's heads, which is less work than attending in the latent space.
        least_flops="2 * pairs * (coalesce(qk_dim, 192)::double + coalesce(v_dim, 128))",
        estimation=Estimation(
            ("batch", "heads"), _mla_prefill_costs, _mla_likeness, {"absorbed": False, **_LATENT}, same_as=_WHOLE_PROMPT
        ),
    ),
    "mla_decode": Family(
        axes=("batch", *_LENGTHS, *_HEADS, "latent_dim", "rope_dim", "page_size", "pass"),
        needed=_NEEDED,
        synonyms=(*_ATTENTION, "mla", "decode"),
        sweep="kv_len",
        flops=_LATENT_FLOPS,
        traffic="cached_keys * (latent_dim::double + rope_dim) * weight_bytes",
        estimation=Estimation(
            ("batch", "heads"), _mla_decode_costs, _mla_likeness, {"q_len": 1, **_LATENT}, load=("batch",)
        ),
    ),
    "moe": Family(
        axes=("tokens", "hidden", "intermediate", "experts", "top_k", "tp", "ep", "routing", "pass"),
        needed=("tokens", "hidden", "intermediate", "experts", "top_k"),
        synonyms=("fusedmoe", "fmoe", "mixtureofexperts"),
        sweep="tokens",
        flops="""
            case when coalesce(ep, 1) = 1 and coalesce(shared_experts, 0) = 0 and is_forward
                then 2::double * (2 + gated::integer) * tokens * top_k * hidden * intermediate end
        """,
        # One rank's share of the tokens. Unless they are spread evenly, all may choose the same experts.
        least_flops="2 * expert_weights * tokens * top_k / ranks",
        least_traffic=f"""
            expert_weights * weight_bytes * case when routing = '{EVEN}'
                then experts * (1 - power(1 - least(top_k / experts / ranks, 1), tokens))
                else least(top_k // ranks, experts) end
        """,
        estimation=Estimation(
            ("hidden", "intermediate", "experts", "top_k", "ep"),
            _moe_costs,
            lambda s: [(s.hidden, 1), (s.intermediate, 0.7), (s.experts, 0.7), (s.top_k, 1), (s.ep, 0.7)],
            {"ep": 1, "gated": True},
            ignored=("tp",),
        ),
    ),
    "norm": Family(
        axes=("kind", "rows", "hidden", "residual", "pass"),
        needed=("rows", "hidden"),
        synonyms=(
            "normalisation",
            "normalization",
            "rmsnorm kind=rms_norm",
            "fusedaddrmsnorm kind=rms_norm residual=true",
            "layernorm kind=layer_norm",
        ),
        sweep="rows",
        traffic='case when is_forward then 2 * input_bytes * "rows" * hidden end',
    ),
    "collective": Family(
        axes=("kind", "gpus", "bytes"),
        needed=("kind", "bytes"),
        synonyms=tuple(f"{kind} kind={kind}" for kind in _COLLECTIVES),
        sweep="bytes",
        # Bus bandwidth, as nccl-tests counts it.
        traffic="case when gpus > 1 then bytes * ((gpus - 1) / gpus) * if(kind = 'all_reduce', 2, 1) end",
        estimation=Estimation((), lambda s: [s.bytes], lambda s: [(s.bytes**0, 1)], {}, ("kind", "gpus"), bends=False),
    ),
    "expert_exchange": Family(
        axes=("stage", "mode", "nodes", "tokens", "hidden", "top_k", "experts"),
        needed=("tokens", "hidden"),
        synonyms=("deepep", "dispatch stage=dispatch", "combine stage=combine"),
        sweep="tokens",
        estimation=Estimation(
            ("hidden", "top_k", "experts"),
            lambda s: [s.experts, s.tokens * s.hidden, s.tokens * s.hidden * s.top_k],
            lambda s: [(s.hidden, 1), (s.top_k, 0.7), (s.experts, 0.3)],
            {"nodes": 1},
            needed=("stage", "mode"),
        ),
    ),
    "linear_attention": Family(
        axes=("variant", "phase", "stage", "batch", "seq_len", "heads", "k_heads", "qk_dim", "v_dim"),
        synonyms=(
            *(f"{name} variant=gdn" for name in ("gdn", "gdr", "gateddeltanet", "gateddeltarule")),
            *("kda variant=kda", "mamba variant=mamba2", "mamba2 variant=mamba2"),
        ),
        sweep="batch",
        # Each channel is read and written, and so is the state, which has the weights' dtype.
        least_traffic="""
            batch * case stage
                when 'convolution' then 2 * input_bytes * seq_len * (heads::double * v_dim + 2.0 * k_heads * qk_dim)
                when 'recurrence' then 2 * input_bytes * seq_len * (heads::double * v_dim + k_heads::double * qk_dim)
                    + 2 * weight_bytes * heads * qk_dim * v_dim
            end
        """,
        estimation=Estimation(
            ("seq_len", "heads", "k_heads", "qk_dim", "v_dim"),
            _linear_costs,
            _linear_likeness,
            {"seq_len": 1},
            needed=("variant", "phase", "stage"),
            same_as={"k_heads": "heads", "v_dim": "qk_dim"},
            ignored=("d_conv", "chunk_size"),
            load=("seq_len",),
        ),
    ),
    "sparse_prefill": Family(
        axes=_SPARSE_AXES,
        needed=("q_len", "heads"),
        synonyms=_SPARSE,
        sweep="q_len",
        estimation=Estimation(
            ("batch", "heads"),
            _sparse_prefill_costs,
            _mla_likeness,
            {"indexer": True, "weights": "bf16"},
            needed=("variant", "hidden"),
            same_as=_WHOLE_PROMPT,
            ignored=("model",),
        ),
    ),
    "sparse_decode": Family(
        axes=_SPARSE_AXES,
        needed=("kv_len", "heads"),
        synonyms=_SPARSE,
        sweep="kv_len",
        estimation=Estimation(
            ("batch", "heads"),
            _sparse_decode_costs,
            _mla_likeness,
            {"q_len": 1, "indexer": True, "weights": "bf16"},
            needed=("variant", "hidden"),
            ignored=("model",),
            load=("batch",),
        ),
    ),
    "hyper_connection": Family(
        axes=("stage", "tokens", "hidden"),
        needed=("tokens", "hidden"),
        synonyms=("mhc",),
        sweep="tokens",
        # At each of a layer's two sites the streams are read, and one tensor is written.
        least_traffic="2 * input_bytes * tokens * hidden * (streams + 1)",
        estimation=Estimation(
            ("hidden",),
            lambda s: [s.hidden, s.tokens, s.tokens * s.hidden],
            lambda s: [(s.hidden, 1)],
            {"streams": 4, "sites": 2},
            needed=("stage",),
        ),
    ),
    "layer": Family(),
}
ESTIMATED = {name: family.estimation for name, family in FAMILIES.items() if family.estimation}


def axes_of(family: str) -> tuple[str, ...]:
    """Empty for a family that is not listed here."""
    return FAMILIES[family].axes if family in FAMILIES else ()


def sizes_of(family: str, shape: Mapping[str, Any]) -> dict[str, Any]:
    """The axes that make a shape. The others describe how it was computed."""
    return {name: shape[name] for name in axes_of(family) or shape if shape.get(name) is not None}


def varying_axes(family: str) -> tuple[str, ...]:
    """Those in which the timings that one estimate rests on may differ. A prefill's cache grows with its new tokens."""
    own = (*FAMILIES[family].sizes, *ESTIMATED[family].ignored)
    return (*own, "kv_len") if family.endswith("_prefill") else own
