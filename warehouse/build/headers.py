"""Which directives a model's header may have, by where the model lies. sql/README.md explains each."""

import re
from collections.abc import Iterable, Mapping

from warehouse.build.models import Model

ANY = ".+"
Rules = Mapping[str, str]
"""For each directive, a pattern of its values."""

STAGING: Rules = {
    "fills": ANY,
    "rejects": ANY,
    "keeps": ANY,
    "grain": ANY,
    "incremental": r"\w+",
    "joins": "as written",
    "materialize": "indexed",
}
INTERMEDIATE: Rules = {
    "materialize": "scratch|internal|internal view|internal macro",
    "parameters": ANY,
    "grain": ANY,
    "partition": r"\w+ by \w+",
    "zstd": ANY,
    "joins": "as written",
}
MARTS: Rules = {
    **INTERMEDIATE,
    "materialize": "table|view|macro",
    "completed_by": r"warehouse(\.\w+)+",
    "snapshot": r"skip|whole|by family|with code|follows \w+(, \w+)*",
}
OWN_MODELS: Rules = {"materialize": "table|view", "grain": ANY, "snapshot": "skip"}
CHECKS: Rules = {"fail": ANY, "warn": ANY, "about": r"\w+"}


def check_headers(models: Iterable[Model], rules: Rules) -> None:
    for model in models:
        unknown = [name for name in model.directives if name not in rules]
        if unknown := unknown + (list(model.columns) if rules is CHECKS else []):
            raise model.error(f'"{unknown[0]}" is not a directive here. Choose from: {", ".join(rules)}.')
        for name, value in model.directives.items():
            if not re.fullmatch(rules[name], value):
                raise model.error(f'"{name}: {value}" is not understood. It must match: {rules[name]}')
        if rules is INTERMEDIATE and "materialize" not in model.directives:
            raise model.error("it is not published, so its header needs `materialize: scratch` or `internal`.")
        if rules is CHECKS and not model.directives.keys() & {"fail", "warn"}:
            raise model.error("a check's header needs `fail` or `warn`.")
