"""Import paths and names of earlier releases, which keep working through the two tables below."""

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from functools import partial, reduce
from importlib.abc import InspectLoader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, NamedTuple


class Alias(NamedTuple):
    now_in: str = ""
    """The modules that have its names now, separated by spaces."""
    renamed: str = ""
    """`old=new` or `Class.old=new`, separated by spaces."""


MOVED = {
    **{f"warehouse.{name}": f"warehouse.core.{name}" for name in (
        "database", "disk", "escaping", "limits", "older", "progress", "settings", "stopping", "units", "version",
        "vocabulary",
    )},
    **{f"warehouse.{name}": f"warehouse.ingest.{name}" for name in ("fetch", "raw", "readers")},
    **{f"warehouse.{name}": f"warehouse.publish.{name}" for name in (
        "alerts", "charts", "dictionary", "reading", "report", "snapshots",
    )},
    "warehouse.models": "warehouse.build.models",
    "warehouse.rights": "warehouse.answers.rights",
    "warehouse.transform": "warehouse.build",
}  # fmt: skip
"""Modules and whole packages, which are the same objects under both paths."""
_COMMAND = "warehouse.cli.commands."
ALIASES = {
    "flows.deployments": Alias("flows.serve.deployments"),
    **dict.fromkeys(
        (
            "flows.connection",
            "flows.dispatch",
            "flows.execute",
            "flows.serve.session",
            "flows.serve.dispatch",
            "flows.serve.execute",
        ),
        Alias("flows.serve.runner"),
    ),
    "flows.processes": Alias("flows.serve.processes"),
    "flows.serve": Alias("flows.serve.runner"),
    "flows.server": Alias("flows.serve.server"),
    "flows.timetable": Alias("flows.serve.timetable"),
    "flows.turn": Alias("flows.locking", "turn_in=locked_home"),
    "warehouse.answers.find": Alias("warehouse.answers.find_runs"),
    "warehouse.cli.answer_commands": Alias(
        f"{_COMMAND}leaderboard {_COMMAND}find {_COMMAND}compare {_COMMAND}changes warehouse.cli.standings"
    ),
    "warehouse.cli.load_commands": Alias(
        f"warehouse.cli.options {_COMMAND}demo {_COMMAND}refresh {_COMMAND}ingest {_COMMAND}build {_COMMAND}retract "
        f"{_COMMAND}status {_COMMAND}serve"
    ),
    "warehouse.cli.output": Alias("warehouse.core.escaping"),
    "warehouse.cli.report_command": Alias(f"{_COMMAND}report"),
    "warehouse.cli.show_command": Alias(f"{_COMMAND}show warehouse.cli.output"),
    "warehouse.cli.snapshot_commands": Alias(f"{_COMMAND}export {_COMMAND}verify"),
    "warehouse.cli.sql_command": Alias(f"{_COMMAND}sql warehouse.cli.dot_commands"),
    "warehouse.core.database": Alias("warehouse.publish.reading"),
    "warehouse.demo": Alias("warehouse.sources.samples"),
    "warehouse.ingest.fetch.files": Alias("warehouse.ingest.fetch.listing"),
    "warehouse.publish.report.contents": Alias(renamed="Place=Standing"),
    "warehouse.core.settings": Alias("warehouse.sources.registry"),
    "warehouse.snapshots.older": Alias("warehouse.core.older"),
    "warehouse.snapshots.place": Alias("warehouse.publish.snapshots.store", "Place=StorePath"),
    "warehouse.sources.kernelbot.download": Alias("warehouse.ingest.fetch.parquet", "TABLE_BATCH_ROWS=COPIED_ROWS"),
    "warehouse.sources.source": Alias("warehouse.sources.fields"),
    "warehouse.transform.dictionary": Alias("warehouse.publish.dictionary"),
    "warehouse.ingest.raw.history": Alias(renamed="public_lanes=public_upstreams lane_for=upstream_for"),
    "warehouse.build.record_changes": Alias(renamed="Head=LatestRecord"),
    "warehouse.build.staging_models": Alias(renamed="create_shapes=create_staging_tables reused_shapes=reused_tables"),
    "warehouse.build.marts": Alias(renamed="PARTITIONS=STATE"),
    "warehouse.transform.recipe": Alias(
        "warehouse.build.fingerprints warehouse.build.last_build",
        "recipe=code_fingerprint staging_recipe=staging_fingerprint index_recipe=index_fingerprint "
        "code_recipe=analysis_fingerprint shapes_recipe=schemas_fingerprint whole_recipe=build_fingerprint "
        "BuildRecord=LastBuild",
    ),
    "warehouse.ingest.readers.text": Alias("warehouse.core.older"),
    "warehouse.transform.reuse": Alias("warehouse.build.marts warehouse.build.state"),
    "warehouse.build.session": Alias(renamed="Workshop=BuildContext"),
}


def _look_up(module: ModuleType, alias: Alias, name: str) -> Any:
    current = dict(pair.split("=") for pair in alias.renamed.split()).get(name, name)
    if current in vars(module):
        return vars(module)[current]
    for path in [] if name.startswith("__") else alias.now_in.split():
        if current in (names := vars(importlib.import_module(path))):
            return names[current]
    raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")


class _Loader(InspectLoader):
    """Runs the module's own file if it still has one, then gives it its old names."""

    def __init__(self, alias: Alias, own: Any) -> None:
        self.alias, self.own = alias, own

    def get_source(self, fullname: str) -> str:
        """For `python -m`, and for tracebacks."""
        run = f"import runpy; runpy.run_module({self.alias.now_in.partition(' ')[0]!r}, run_name='__main__')"
        return str(self.own.get_source(fullname)) if self.own else run

    def exec_module(self, module: ModuleType) -> None:
        if self.own:
            self.own.exec_module(module)
        elif not self.alias.renamed and " " not in self.alias.now_in:
            sys.modules[module.__name__] = importlib.import_module(self.alias.now_in)
            return
        vars(module)["__getattr__"] = partial(_look_up, module, self.alias)
        for old, new in (pair.split("=") for pair in self.alias.renamed.split() if "." in pair):
            *path, name = old.split(".")
            owner = reduce(getattr, path, module)
            setattr(owner, name, getattr(owner, new))


class _Finder(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        old = ".".join(name.split(".")[:2])
        if name not in ALIASES and old in MOVED:
            new = name.replace(old, MOVED[old], 1)
            if not (found := importlib.util.find_spec(new)):
                return None
            is_package = found.submodule_search_locations is not None
            return ModuleSpec(name, _Loader(Alias(new), None), is_package=is_package)
        if name not in ALIASES:
            return None
        spec = PathFinder.find_spec(name, path) or ModuleSpec(name, None)
        spec.loader = _Loader(ALIASES[name], spec.loader)
        return spec


sys.meta_path.insert(0, _Finder())
