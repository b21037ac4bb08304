"""From a config and the options to a deployment."""

import os
from collections.abc import Sequence
from typing import Any

from warehouse.errors import UsageError, naming
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.architecture import architecture_of, stored_dtype
from warehouse.workloads.configs import read_config
from warehouse.workloads.deployment import ACTIVATIONS, Deployment

Config = str | os.PathLike[str] | dict[str, Any]
"""A config.json's path, a Hub id, or the config itself."""
DTYPES = ("bf16", "fp8", "fp8_block", "nvfp4", "mxfp4", "int8", "int4")


def deployment_of(
    config: Config,
    estimator: Estimator,
    *,
    dtype: str | None = None,
    kv_dtype: str | None = None,
    tp: int = 1,
    ep: int = 1,
    batch: int = 1,
    input_tokens: int = 1024,
    output_tokens: int = 1024,
) -> Deployment:
    with naming("The config" if isinstance(config, dict) else config):
        model = architecture_of(config if isinstance(config, dict) else read_config(config))
        stored = None if dtype else stored_dtype(model.quantisation)
    weights = stored or _dtype(estimator, "--dtype", dtype or "", DTYPES)
    weights = "fp8_block" if weights == "fp8" and model.quantisation.get("weight_block_size") else weights
    usual = "fp8" if weights in ("fp8", "fp8_block", "nvfp4") else ACTIVATIONS
    cache = _dtype(estimator, "--kv-dtype", kv_dtype or usual, ("bf16", "fp8"))
    return Deployment(model, weights, cache, tp, ep, batch, input_tokens, output_tokens)


def _dtype(estimator: Estimator, flag: str, text: str, allowed: Sequence[str]) -> str:
    name = estimator.dtype_name(text)
    name = {"fp16": "bf16", "fp8_e4m3": "fp8", "fp4": "nvfp4"}.get(name, name)
    if name not in allowed:
        raise UsageError(f'{flag} takes {", ".join(allowed)}, and not "{text}".')
    return name
