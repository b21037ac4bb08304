"""A server's times: from the measured runs where they reach, and from its kernels where they do not."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.gpus import is_gpu, known_gpu
from warehouse.workloads.checkpoints.files import Named
from warehouse.workloads.checkpoints.model import Model
from warehouse.workloads.costs import Costs, Gpu, Server, tables_version
from warehouse.workloads.kernels import ACTIVATIONS
from warehouse.workloads.named_model import named_model
from warehouse.workloads.serving.calibration import Calibration
from warehouse.workloads.serving.evidence import Evidence, Prediction
from warehouse.workloads.serving.runs import Setup, read_runs, runs_of
from warehouse.workloads.totals import kernel_totals


class Predictor:
    def __init__(self, costs: Costs, model: Model, named: Named, version: str | None = None) -> None:
        """With a version, only that version's runs answer."""
        connection, self.costs = costs.estimator.connection, costs
        runs = read_runs(connection, version)
        self.calibration = Calibration(runs)
        self.runs = runs_of(connection, [run for run in runs if version in (None, run.version)], model, named)
        self.evidence = Evidence(self.calibration, self.runs)
        self._landed = cache(partial(named_model, connection))

    def gpu(self, name: str) -> Gpu:
        """One that has tables, or else runs of the model."""
        try:
            return self.costs.gpu(name)
        except WarehouseError:
            if not (product := next((run.setup.gpu for run in self.runs if is_gpu(run.setup.gpu, name)), None)):
                raise
            figures = known_gpu(self.costs.estimator.connection, product)
            return Gpu("", (), figures or {"architecture": "unknown", "memory_gib": None}, product)

    def predict(self, servers: Sequence[Server]) -> list[Prediction | None]:
        """None where it was not measured and some kernel has no estimate."""
        found = list(map(self.measured, servers))
        pending = {at: self._as_run(server) for at, server in enumerate(servers) if not found[at] and server.gpu.tables}
        for (at, server), costs in zip(pending.items(), self.costs.of(list(pending.values())), strict=True):
            if kernels := kernel_totals(server, costs):
                setup = Setup.of(server)
                prediction = self.evidence.from_kernels(setup, kernels, self.evidence.correction(setup))
                has_tables = all(cost.used for cost in costs if cost.kernel.family in ("gemm", "moe"))
                found[at] = prediction._replace(version=tables_version(server, costs), has_tables=has_tables)
        return found

    def measured(self, server: Server) -> Prediction | None:
        """A run with bf16 weights is taken to have had the usual cache. Quantised runs may have had either."""
        setup, model = Setup.of(server), server.deployment.model
        return None if setup.width == ACTIVATIONS and model.cache_dtype == "fp8" else self.evidence.measured(setup)

    def _as_run(self, server: Server) -> Server:
        """A correction holds for the estimates that the runs were set against, so this one is made like those."""
        setup, deployment = Setup.of(server), server.deployment
        if not (near := self.evidence.correction(setup)):
            return server
        if alike := next((run.setup for run in near.runs if run.has_lengths(*setup.lengths)), None):
            deployment = replace(deployment, input_tokens=alike.input_tokens, output_tokens=alike.output_tokens)
        if setup.width == near.runs[0].setup.width != ACTIVATIONS:
            with suppress(UsageError):
                deployment = replace(deployment, model=self._landed(near.runs[0].config, near.runs[0].dtype))
        return server._replace(deployment=deployment)
