"""Pricing the landed runs from the kernels' tables, once, as the warehouse is built."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from warehouse.core.database import Connection
from warehouse.errors import WarehouseError
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.costs import Costs, Server
from warehouse.workloads.deployment import Deployment
from warehouse.workloads.named_model import named_model
from warehouse.workloads.totals import kernel_totals

AT_ONCE = 500
INPUTS = """
    select distinct
        input_key, gpu, library, serving_estimates.config, dtype, tp, ep, dp, concurrency, input_tokens, output_tokens
    from serving_estimates join serving_results using (run_key) where input_key in (select unnest(?)) order by gpu
"""


def rows(connection: Connection, input_keys: Sequence[str]) -> list[tuple[Any, ...]]:
    """What sql/marts/serving/serving_estimates.sql leaves null. A run that cannot be priced has no row."""
    costs, servers = Costs(Estimator(connection)), dict[str, Server]()
    model_of, gpu_of = cache(partial(named_model, connection)), cache(costs.gpu)
    for key, gpu, library, config, dtype, *load in connection.execute(INPUTS, [input_keys]).fetchall():
        with suppress(WarehouseError):
            servers[key] = Server(Deployment(model_of(config, dtype), *load), gpu_of(gpu), library)
    keys, found = list(servers), []
    for batch in (keys[start : start + AT_ONCE] for start in range(0, len(keys), AT_ONCE)):
        for key, own in zip(batch, costs.of([servers[key] for key in batch]), strict=True):
            if kernels := kernel_totals(servers[key], own):
                found.append((key, *kernels))
    return found
