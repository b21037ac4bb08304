"""A checkpoint as a list of blocks, each with the formats of its weights."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from warehouse.core.database import Connection
from warehouse.errors import BadInputError
from warehouse.kernels.names import folded
from warehouse.workloads.blocks.block import Block, Formats, Layout, Linear
from warehouse.workloads.blocks.feed_forward import Experts
from warehouse.workloads.blocks.formats import BF16, Format
from warehouse.workloads.checkpoints.architectures import ARCHITECTURES
from warehouse.workloads.checkpoints.config import Config
from warehouse.workloads.checkpoints.files import Checkpoint
from warehouse.workloads.checkpoints.layers import Layers
from warehouse.workloads.checkpoints.quantisation import LM_HEAD, Quantisation, cache_dtype_of, quantisation_of


class Repeated(NamedTuple):
    block: Block
    formats: Formats
    layers: int


@dataclass(frozen=True)
class Model:
    name: str
    hidden: int
    vocabulary: int
    blocks: list[Repeated]
    head: Format
    has_tied_embeddings: bool
    cache_dtype: str | None
    """If the checkpoint or the user names one."""
    longest_context: int
    """0 if the config states none."""
    caveat: str | None

    def lm_head(self, layout: Layout) -> Linear:
        return Linear(LM_HEAD, layout.part(self.vocabulary), self.hidden)

    def weights(self, layout: Layout) -> Counter[tuple[str, Format]]:
        """How many one GPU holds, by name and format. Norms, biases, draft layers and encoders are left out."""
        head = self.lm_head(layout)
        found = Counter({(LM_HEAD, self.head): head.n * head.k})
        if not self.has_tied_embeddings:
            found["embeddings", BF16] = head.n * head.k
        for block, formats, layers in self.blocks:
            for linear in block.linears(layout):
                found[linear.name, formats[linear.name]] += layers * linear.copies * linear.n * linear.k
        return found

    @property
    def parameters(self) -> int:
        unpadded = [each._replace(block=_padded_to(each.block, 1)) for each in self.blocks]
        return replace(self, blocks=unpadded).weights(Layout()).total()

    @cached_property
    def dtype(self) -> str:
        """That of most of its layers' weights."""
        return replace(self, vocabulary=0).counts_by_dtype().most_common(1)[0][0]

    def counts_by_dtype(self) -> Counter[str]:
        counts = Counter[str]()
        for (_, stored), count in self.weights(Layout()).items():
            counts[stored.name] += count
        return counts

    def has(self, kind: type[Block]) -> bool:
        return any(isinstance(each.block, kind) for each in self.blocks)


def model_of(
    connection: Connection, checkpoint: Checkpoint, dtype: Format | None = None, kv_dtype: str | None = None
) -> Model:
    """The dtypes take the place of the checkpoint's own."""
    outer = checkpoint.config
    if not isinstance(outer, dict) or not {"model_type", "architectures"} & set(outer):
        raise BadInputError("it names no model_type, so it is not a model's config.json.")
    text = outer["text_config"] if isinstance(outer.get("text_config"), dict) else outer
    listed = outer.get("architectures")
    name = str(listed[0] if isinstance(listed, list) and listed else outer.get("model_type"))
    kind = str(text.get("model_type") or outer.get("model_type") or name.removesuffix("ForCausalLM"))
    architecture = {folded(key): each for key, each in ARCHITECTURES.items()}.get(folded(kind.removesuffix("_text")))
    if not architecture:
        known = ", ".join(sorted(ARCHITECTURES))
        raise BadInputError(f"{name} ({kind}) is an architecture that is not supported. These are: {known}.")

    # A multimodal model's other keys are its encoders', but stand in for those that the decoder's part lacks.
    config = Config(text, {**architecture.defaults, **{k: v for k, v in outer.items() if v is not None}})
    layers, vocabulary = architecture.layers(config), config.size("vocab_size")
    is_tied, longest = config.flag("tie_word_embeddings"), config.size("max_position_embeddings", usual=0)
    config.refuse_unread()

    said = config.get("quantization_config") or checkpoint.quantisation or {}
    if not isinstance(said, dict):
        raise BadInputError("its quantization_config is no object.")
    blocks, head = _stored(connection, layers, said, config.get("expert_dtype"), dtype)
    cache_dtype = kv_dtype or cache_dtype_of(said)
    return Model(name, config.hidden, vocabulary, blocks, head, is_tied, cache_dtype, longest, architecture.caveat)


def _stored(
    connection: Connection, layers: Layers, said: Mapping[str, Any], experts_dtype: Any, dtype: Format | None
) -> tuple[list[Repeated], Format]:
    """The distinct blocks, and the format of the LM head."""
    placed = [(number, block, block.linears(Layout())) for number, layer in enumerate(layers) for block in layer]
    modules = [_names(number, block, linear) for number, block, linears in placed for linear in linears]
    has_experts = any(isinstance(block, Experts) for _, block, _ in placed)

    def formats_by(quantisation: Quantisation) -> list[Format]:
        wanted = quantisation.as_dtype(dtype, has_experts) if dtype else quantisation
        return wanted.formats(connection, [*modules, [LM_HEAD, f"language_model.{LM_HEAD}"]])

    try:
        formats = iter(formats_by(quantisation_of(said, experts_dtype)))
    except BadInputError:
        if not dtype:
            raise
        formats = iter(formats_by(Quantisation()))
    counts = Counter((block, tuple((each.name, next(formats)) for each in linears)) for _, block, linears in placed)
    blocks = [Repeated(block, dict(stored), count) for (block, stored), count in counts.items()]
    scaled = [each._replace(block=_padded_to(each.block, each.formats.get("experts", BF16).block)) for each in blocks]
    return scaled, next(formats)


def _padded_to(block: Block, side: int) -> Block:
    return replace(block, block=side) if isinstance(block, Experts) else block


def _names(layer: int, block: Block, linear: Linear) -> list[str]:
    """All that checkpoints are known to call it."""
    inner = [f"{container}.{module}".lstrip(".") for container in block.containers for module in linear.modules]
    return [f"layers.{layer}.{name}" for name in inner]
