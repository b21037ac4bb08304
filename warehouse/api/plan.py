"""On what should this model be served, and what will it cost?"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from warehouse.api.answer import Answer, Place, opened, settings_home
from warehouse.core.database import Connection
from warehouse.core.settings import is_price, read_prices
from warehouse.core.units import parse_duration_ms
from warehouse.errors import BadInputError, UsageError, WarehouseError
from warehouse.kernels.gpus import is_gpu, known_gpu
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.assumptions import beyond_context
from warehouse.workloads.checkpoints.files import Named
from warehouse.workloads.costs import Costs
from warehouse.workloads.named_model import named_model
from warehouse.workloads.serving.notes import notes_before_plan, notes_on_evidence, notes_on_plan, why_no_plan
from warehouse.workloads.serving.plan import PlanRow, Question, plan_rows, search
from warehouse.workloads.serving.predictor import Predictor
from warehouse.workloads.serving.search import Option, Targets


@dataclass(frozen=True)
class Plan(Answer[PlanRow]):
    options: Sequence[Option] = ()
    """All that was measured or tried, for a chart."""
    targets: Targets = field(default_factory=Targets)


def plan(
    config: Named,
    gpu: str | Sequence[str] = (),
    *,
    input_tokens: int,
    output_tokens: int,
    tokens_per_s: float | None = None,
    ttft: str | None = None,
    library: str | None = None,
    dtype: str | None = None,
    kv_dtype: str | None = None,
    max_gpus: int | None = None,
    prices: Mapping[str, float] | None = None,
    home: Place = None,
) -> Plan:
    """On which GPUs, library and layout to serve an LLM: the best for each GPU and library that meets the targets.

    config is as for `model`. tokens_per_s is the least for each user, and ttft the longest time to the first token,
    such as "2s". prices are dollars for one GPU for an hour, as in {"h200": 3.6}, and add to those in kwh.toml. The
    cheapest row comes first, or else the one with the most tokens for each GPU. `basis` is measured, interpolated,
    corrected or estimated, and `runs` lists what it rests on. If no row meets the targets, `fails` says which.
    """
    for flag, value in (("--tokens-per-s", tokens_per_s), ("--max-gpus", max_gpus)):
        if value is not None and not 0 < value < math.inf:
            raise UsageError(f"{flag} takes a number above 0.")
    if wrong := [name for name, price in (prices or {}).items() if not is_price(price)]:
        raise UsageError(f"The price of {wrong[0]} must be a number above 0: dollars for one GPU for an hour.")
    targets = Targets(
        1e3 / tokens_per_s if tokens_per_s else math.inf, math.inf if ttft is None else parse_duration_ms(ttft)
    )
    gpus, lengths = [gpu] if isinstance(gpu, str) else list(gpu or ()), (input_tokens, output_tokens)
    question = Question(config, lengths, targets, gpus, library and library.lower(), dtype, kv_dtype, max_gpus)
    saved = read_prices(settings_home(home))
    all_prices = {name: price for name, price in saved.items() if name not in (prices or ())} | dict(prices or {})
    with opened(home) as connection:
        model = named_model(connection, config, dtype, kv_dtype)
        own_dtype = _checkpoint_dtype(connection, config) if dtype else model.dtype
        predictor = Predictor(Costs(Estimator(connection)), model, config)
        if not (options := search(predictor, question, model)):
            raise WarehouseError(why_no_plan(predictor))
        for name in all_prices:
            if not any(is_gpu(each.setup.gpu, name) for each in options) and not known_gpu(connection, name):
                raise UsageError(f'There is a price for "{name}", and no GPU of that name is known.')
        rows = plan_rows(options, targets, all_prices, own_dtype)
        notes = [*notes_on_plan(rows, options, question, own_dtype), *notes_on_evidence(rows, lengths, predictor)]
    opening = [*beyond_context(model, sum(lengths)), *notes_before_plan(rows)]
    return Plan(PlanRow, rows, notes, opening, options=options, targets=targets)


def _checkpoint_dtype(connection: Connection, config: Named) -> str:
    try:
        return named_model(connection, config).dtype
    except BadInputError:  # --dtype also stands in for a quantisation that cannot be read.
        return "in a format that is not supported"
