"""What would serving this model cost?"""

from collections.abc import Sequence

from warehouse.api.answer import Answer, Place, opened
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.checkpoints.files import Named
from warehouse.workloads.costs import Costs
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.named_model import named_model
from warehouse.workloads.pricing import ModelRow, notes_on_model, price_model
from warehouse.workloads.serving.notes import notes_on_evidence
from warehouse.workloads.serving.predictor import Predictor
from warehouse.workloads.worth import earlier_work, worth_writing


def model(
    config: Named,
    gpu: str | Sequence[str],
    *,
    tp: int = 1,
    ep: int = 1,
    dp: int = 1,
    dtype: str | None = None,
    kv_dtype: str | None = None,
    batch: int = 1,
    input_tokens: int = 1024,
    output_tokens: int = 1024,
    library: str | None = None,
    version: str | None = None,
    home: Place = None,
) -> Answer[ModelRow]:
    """What serving an LLM costs on each GPU and library: whether it fits, its times, and its kernels.

    config is the content of a config.json, its path or folder, a landed model's name, or a Hugging Face id. tp is the
    number of GPUs, ep the number of groups that they divide the experts into, dp the number that they divide the
    requests into, and batch the number of concurrent requests. tpot_ms is the time per output token, with a 90%
    range, and ttft_ms the time to the first. `basis` is measured, interpolated, corrected or estimated, and `runs`
    lists what it rests on. Of the kernels' own total, borrowed_share is from other libraries' tables and assumed_share
    from no table. `kernels` and `worth_writing` are lists.
    """
    with opened(home) as connection:
        named = named_model(connection, config, dtype, kv_dtype)
        deployment = Deployment(named, tp, ep, dp, batch, input_tokens, output_tokens)
        gpus = [gpu] if isinstance(gpu, str) else gpu
        predictor = Predictor(Costs(Estimator(connection)), named, config, version)
        rows = price_model(predictor, deployment, gpus, library, version)
        earlier = earlier_work(connection)
    for row in rows:
        row["worth_writing"] = worth_writing(row["kernels"], earlier)
    return Answer(
        ModelRow, rows, [*notes_on_evidence(rows, (input_tokens, output_tokens), predictor), *notes_on_model(rows)]
    )
