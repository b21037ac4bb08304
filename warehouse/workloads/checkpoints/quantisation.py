"""Which of a checkpoint's modules are quantised, and how, as each tool that writes checkpoints says it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import duckdb

from warehouse.core.database import Connection, literal
from warehouse.errors import BadInputError, first_line
from warehouse.workloads.blocks.formats import BF16, FP8, MXFP4, MXFP8, NVFP4, Format, fp8_block, integers

IGNORING = ("ignore", "exclude_modules", "modules_to_not_convert", "ignored_layers")
NOT_UNDERSTOOD = ("dynamic", "modules_in_block_to_quantize", "lm_head", "sparsity_config")
ROUTED_EXPERTS = r"\.experts\."
EXPERTS_DTYPES = {"fp4": MXFP4, "mxfp4": MXFP4, "nvfp4": NVFP4, "fp8": None}
ADVICE = "Name the weights' dtype with --dtype."
LM_HEAD = "lm_head"
PREFIXES = ["model.", "model.language_model.", "language_model.model.", "backbone."]
"""What may stand before a layer's name."""


class Rule(NamedTuple):
    pattern: str
    """A regular expression, which may match any part of a module's whole name."""
    stored: Format


@dataclass(frozen=True)
class Quantisation:
    """The first rule that matches a module counts. A module that none matches is bf16, as fast as fp16."""

    rules: Sequence[Rule] = ()

    def as_dtype(self, stored: Format, has_experts: bool) -> "Quantisation":
        """With the quantised modules in another format or, if none is, all that checkpoints usually quantise."""
        quantised = [rule.stored for rule in self.rules if rule.stored != BF16]
        # Servers do not turn block scales into one for the tensor.
        if quantised and stored.name in (quantised[0].name, quantised[0].name.removesuffix("_block")):
            return self
        if stored == MXFP4 and has_experts:
            return Quantisation([Rule(ROUTED_EXPERTS, stored)])
        rules = [rule if rule.stored == BF16 else rule._replace(stored=stored) for rule in self.rules]
        return Quantisation(rules if quantised else [_all_layers(stored)])

    def formats(self, connection: Connection, modules: Sequence[Sequence[str]]) -> list[Format]:
        """For each module, given all the names that it may have. DuckDB's matching takes linear time on any pattern."""
        if not self.rules:
            return [BF16] * len(modules)
        lines = "\n".join(f"{number} {name}" for number, names in enumerate(modules) for name in names)
        cases = (f"when regexp_matches(name, {literal(rule.pattern)}) then {n}" for n, rule in enumerate(self.rules))
        query = f"""
            with names as (
                select
                    line[1]::integer as number,
                    unnest(if(starts_with(line[2], 'layers.'), {PREFIXES}, [''])) || line[2] as name
                from (select string_split(unnest(string_split({literal(lines)}, chr(10))), ' ') as line)
            )

            select number, min(case {" ".join(cases)} end) as rule from names group by all having rule is not null
        """
        try:
            first = {number: self.rules[rule].stored for number, rule in connection.execute(query).fetchall()}
        except (duckdb.InvalidInputException, duckdb.ParserException) as error:
            raise BadInputError(f"its list of modules cannot be read ({first_line(error)}). {ADVICE}") from None
        if not set(first.values()) - {BF16} and any(rule.stored != BF16 for rule in self.rules):
            raise BadInputError(f"its quantisation applies to no module whose name is known. {ADVICE}")
        return [first.get(number, BF16) for number in range(len(modules))]


def quantisation_of(said: Mapping[str, Any], experts_dtype: Any = None) -> Quantisation:
    """`said` is a quantization_config, or the `quantization` of hf_quant_config.json."""
    if key := next((key for key in NOT_UNDERSTOOD if said.get(key)), None):
        raise BadInputError(f'its quantisation has "{key}", which is not understood. {ADVICE}')
    try:
        listed, usual = _listed_layers(said), _by_method(said)
        if (experts_dtype := said.get("expert_dtype", experts_dtype)) and experts_dtype not in EXPERTS_DTYPES:
            raise BadInputError(f'its expert_dtype, "{experts_dtype}", is not known. {ADVICE}')
        experts = [Rule(ROUTED_EXPERTS, stored)] if (stored := EXPERTS_DTYPES.get(experts_dtype)) else []
        # Beside a list of what was converted, the ignored modules are merely those that stayed as they were.
        ignored = [] if listed else [name for key in IGNORING for name in _names(said.get(key) or [])]
        return Quantisation([*([Rule(_any_of(ignored), BF16)] if ignored else []), *listed, *experts, *usual])
    except (TypeError, AttributeError, KeyError, ValueError, ZeroDivisionError) as error:
        raise BadInputError(f"its quantisation cannot be read ({first_line(error)}). {ADVICE}") from None


def cache_dtype_of(said: Mapping[str, Any]) -> str | None:
    """None unless the checkpoint names one."""
    for key in ("kv_cache_quant_algo", "kv_cache_scheme"):
        match said.get(key):
            case "FP8" | "fp8" | {"num_bits": 8, "type": "float"}:
                return "fp8"
            case other if other and str(other).lower() != "none":
                raise BadInputError(f"its {key} is {str(other)[:60]}, which is not known. Give --kv-dtype.")
    return None


def _listed_layers(said: Mapping[str, Any]) -> list[Rule]:
    """ModelOpt's mixed precision."""
    by_format = defaultdict(list)
    for name, how in (said.get("quantized_layers") or {}).items():
        by_format[_by_algorithm(how)].append(re.sub(r"\.experts\.\d+", ".experts.0", name))
    return sorted((Rule(_any_of(names), stored) for stored, names in by_format.items()), key=lambda r: r.stored.bits)


def _by_method(said: Mapping[str, Any]) -> list[Rule]:
    method, algorithm = (str(said.get(key) or "").lower() for key in ("quant_method", "quant_algo"))
    if method in ("fp8", "fbgemm_fp8"):
        block = said.get("weight_block_size")
        return [_all_layers(fp8_block(_count(block[0])) if block else FP8)]
    if not said or (algorithm == "mixed_precision" and said.get("quantized_layers")):
        return []
    if algorithm:
        return [_all_layers(_by_algorithm(said))]
    if method == "mxfp4":
        return [Rule(ROUTED_EXPERTS, MXFP4)]
    if method in ("nvfp4", "mxfp8"):
        return [_all_layers(NVFP4 if method == "nvfp4" else MXFP8)]
    if method in ("awq", "gptq") and said.get("bits") in (4, 8):
        return [_all_layers(integers(said["bits"], _group(said, usual=128)))]
    if groups := said.get("config_groups"):
        # A group that names modules goes before one that names their class.
        return sorted(map(_by_scheme, groups.values()), key=lambda rule: rule == _all_layers(rule.stored))
    if method in ("", "compressed-tensors") and (said.get("kv_cache_scheme") or said.get("kv_cache_quant_algo")):
        return []
    raise BadInputError(f'its quantisation, "{method}", is not known. {ADVICE}')


def _by_algorithm(said: Mapping[str, Any]) -> Format:
    """ModelOpt's names."""
    match str(said["quant_algo"]).upper():
        case "FP8" | "FP8_PER_CHANNEL_PER_TOKEN":
            return FP8
        case "FP8_PB_WO" | "FP8_BLOCK_SCALES":
            return fp8_block()
        case "MXFP8":
            return MXFP8
        case "NVFP4":
            return NVFP4
        case "W4A16_NVFP4":
            return replace(NVFP4, is_weight_only=True)
        case "W4A16_AWQ" | "W4A8_AWQ":
            return integers(4, _group(said, usual=128))
    raise BadInputError(f'its quant_algo, "{str(said["quant_algo"])[:40]}", is not known. {ADVICE}')


def _by_scheme(group: Mapping[str, Any]) -> Rule:
    """One of compressed-tensors' config_groups."""
    weights, is_weight_only = group["weights"], not group.get("input_activations")
    match weights.get("type", "int"), weights["num_bits"], _group(weights):
        case "int", 4 | 8 as bits, size:
            stored = integers(bits, size, is_weight_only or bits == 4)
        case "float", 4, 32:
            stored = MXFP4
        case "float", 4, 16 | None:
            stored = replace(NVFP4, is_weight_only=is_weight_only)
        case "float", 8, 32:
            stored = MXFP8
        case "float", 8, _ if weights.get("strategy") == "block":
            stored = fp8_block(_count((weights.get("block_structure") or [128])[0]))
        case "float", 8, None:
            stored = replace(FP8, is_weight_only=is_weight_only)
        case kind, bits, size:
            raise BadInputError(f"its config_groups have {kind} weights of {bits} bits in groups of {size}. {ADVICE}")
    targets = _names(group.get("targets") or ["Linear"])
    return _all_layers(stored) if "Linear" in targets else Rule(_any_of(targets), stored)


def _all_layers(stored: Format) -> Rule:
    """The LM head is quantised only where it is named."""
    return Rule(r"layers\.", stored)


def _any_of(names: Iterable[str]) -> str:
    """A name is a regular expression after `re:`. Otherwise it is a glob, of whole parts of a module's name."""
    patterns, globs = [], []
    for name in dict.fromkeys(names):
        if name.startswith("re:"):
            patterns.append(f"^(?:{name.removeprefix('re:')})")
        else:
            globs.append(".*".join(map(re.escape, name.strip(".").split("*"))))
    return "|".join([*patterns, rf"(?:^|\.)(?:{'|'.join(globs)})(?:\.|$)"] if globs else patterns)


def _names(listed: Any) -> list[str]:
    return [listed] if isinstance(listed, str) else [name.strip() for name in listed]


def _group(said: Mapping[str, Any], usual: int | None = None) -> int | None:
    size = said.get("group_size") or usual
    return None if size in (None, -1) else _count(size)


def _count(size: Any) -> int:
    if not 0 < int(size) < 2**24:
        raise ValueError(f"{size} is no size of a group")
    return int(size)
