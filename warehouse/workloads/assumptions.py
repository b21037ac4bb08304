"""What a model's price takes for granted, in sentences."""

from collections.abc import Iterator

from warehouse.core.wording import listed
from warehouse.workloads.blocks.feed_forward import Experts
from warehouse.workloads.checkpoints.model import Model
from warehouse.workloads.costs import Server
from warehouse.workloads.deployment import USABLE_MEMORY, Deployment
from warehouse.workloads.kernels import ACTIVATIONS

NOT_MODELLED = (
    "Not modelled: bursts of requests, prefix caching, speculative decoding, pipeline parallelism and image encoders."
)


def assumptions(server: Server) -> Iterator[str]:
    deployment, gpu, model = server.deployment, server.gpu, server.deployment.model
    yield _dtypes(model)
    in_each = f" in each of {deployment.dp} groups" if deployment.dp > 1 else ""
    yield (
        f"The prefill is one request's {deployment.input_tokens:,} tokens{in_each}. A decode step is of "
        f"{deployment.group_batch:,} requests{in_each} at the mean context, {deployment.mean_context:,} tokens. "
        "The time per output token adds the other requests' prefills."
    )
    yield f"Weights and cache may fill {USABLE_MEMORY:.0%} of the memory. The small kernels are a fitted allowance."
    if model.has(Experts):
        yield "Tokens choose their experts by a mild power law."
        yield from _padding(deployment)
    if model.caveat:
        yield model.caveat
    yield from beyond_context(model, deployment.input_tokens + deployment.output_tokens)
    if gpu.tables not in ("", gpu.name):
        yield f"The memory and the peaks are the {gpu.name}'s own. The times are from tables of {gpu.tables}."


def beyond_context(model: Model, tokens: int) -> Iterator[str]:
    if 0 < model.longest_context < tokens:
        yield f"The config allows only {model.longest_context:,} tokens."


def _dtypes(model: Model) -> str:
    counts = model.counts_by_dtype()
    parts = [f"{count / counts.total():.1%} {name}" for name, count in counts.most_common()]
    weights = listed(parts) if parts[1:] else next(iter(counts))
    if model.cache_dtype in (None, ACTIVATIONS):
        return f"The weights are {weights}. They do not decide the cache's dtype, which --kv-dtype sets."
    return f"The weights are {weights}. The cache is {model.cache_dtype}, which a server may need to be told."


def _padding(deployment: Deployment) -> Iterator[str]:
    layout = deployment.layout
    for block in {each.block for each in deployment.model.blocks}:
        if isinstance(block, Experts) and block.share(layout) < block.padded_share(layout):
            advice = "" if block.count % layout.gpus or block.width % block.block else f" --ep {layout.gpus} avoids it."
            yield (
                f"Each GPU has {block.share(layout):,} of an expert's width, which is no multiple of the block of "
                f"{block.block} that shares a scale. Servers refuse that or pad it, and it is priced as padded to "
                f"{block.padded_share(layout):,}.{advice}"
            )
