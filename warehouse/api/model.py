"""What would serving this model cost?"""

from collections.abc import Sequence

from warehouse.api.answer import Answer, Place, opened
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.model import Config, deployment_of
from warehouse.workloads.pricing import ModelRow, notes_on_model, price_model
from warehouse.workloads.worth import earlier_work, worth_writing


def model(
    config: Config,
    gpu: str | Sequence[str],
    *,
    tp: int = 1,
    ep: int = 1,
    dtype: str | None = None,
    kv_dtype: str | None = None,
    batch: int = 1,
    input_tokens: int = 1024,
    output_tokens: int = 1024,
    library: str | None = None,
    home: Place = None,
) -> Answer[ModelRow]:
    """What serving an LLM costs on each GPU and library: whether it fits, its times, and its kernels.

    config is the content of a config.json, its path, or a Hugging Face id. tp is the number of GPUs, ep the number of
    groups that they divide the experts into, and batch the number of concurrent requests. tpot_ms is the time per
    output token. `kernels` and `worth_writing` are lists.
    """
    load = {"tp": tp, "ep": ep, "batch": batch, "input_tokens": input_tokens, "output_tokens": output_tokens}
    with opened(home) as connection:
        estimator = Estimator(connection, for_serving=True)
        deployment = deployment_of(config, estimator, dtype=dtype, kv_dtype=kv_dtype, **load)
        rows = price_model(estimator, deployment, [gpu] if isinstance(gpu, str) else gpu, library)
        earlier = earlier_work(connection)
    for row in rows:
        row["worth_writing"] = worth_writing(row["kernels"], earlier)
    return Answer(ModelRow, rows, list(notes_on_model(rows)))
