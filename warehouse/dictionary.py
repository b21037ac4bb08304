"""The files that describe the published tables. In a clone, `python -m warehouse.dictionary` writes them."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence

from warehouse.build.models import Model, dependencies, read_models
from warehouse.connection import connect
from warehouse.core.database import Connection
from warehouse.core.sql_files import sql_path
from warehouse.demo import run_demo
from warehouse.home import Home
from warehouse.snapshots.tables import is_exported

INTRODUCTION = """\
# Data dictionary

Generated from the headers in `sql/marts` by `python -m warehouse.dictionary`. Start from [results](#results).
All times are UTC.
"""
LINEAGE = """\
What each published table is made from. The models of `sql/intermediate` are passed through, and an arrow is left out
where a longer path says the same."""


def data_dictionary(home: Home) -> str:
    """A built warehouse gives the columns' order and types."""
    published, lines = list(read_models("marts").values()), [INTRODUCTION]
    for topic, models in _by_topic(published).items():
        lines.append(f"- **{topic.capitalize()}:** " + " · ".join(f"[{m.name}](#{m.name})" for m in models))
    with connect(home.path) as connection:
        lines += ["", "## Lineage", "", LINEAGE, "", "```mermaid", *_lineage(connection, published), "```"]
        for model in published:
            lines += ["", f"## {model.name}", "", model.description, ""]
            if model.materialize == "macro":
                lines.append(f"A table macro: `from {model.name}({model.directives['parameters']})`.")
                continue
            lines += [f"A {model.materialize} with one row for each `{', '.join(model.grain)}`.", ""]
            lines += ["| Column | Type | Meaning |", "| --- | --- | --- |"]
            table = connection.table(model.name)
            for (name, meaning), kind in zip(model.describe(table.columns).items(), table.types, strict=True):
                short = str(kind).lower().replace("timestamp with time zone", "timestamptz")
                lines.append(f"| `{name}` | {short} | {meaning.replace('<', '&lt;')} |")
    return "\n".join(lines) + "\n"


def published_columns(home: Home) -> str:
    """What warehouse/build/older.py gives every database and snapshot."""
    with connect(home.path) as connection:
        tables = {name: connection.table(name) for name, model in read_models("marts").items() if is_exported(model)}
        columns = {name: dict(zip(each.columns, map(str, each.types), strict=True)) for name, each in tables.items()}
    return "{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(own)}" for name, own in columns.items()) + "\n}\n"


def _by_topic(models: Iterable[Model]) -> dict[str, list[Model]]:
    topics = defaultdict(list)
    for model in sorted(models, key=lambda model: model.path):
        topics[model.path.parent.name].append(model)
    return topics


def _lineage(connection: Connection, published: Sequence[Model]) -> list[str]:
    shown = {model.name for model in published}
    parents: dict[str, set[str]] = {}
    ancestors: dict[str, set[str]] = {}
    for name, read in dependencies(connection, read_models("intermediate", "marts")).items():
        parents[name] = {parent for other in read for parent in ([other] if other in shown else parents[other])}
        ancestors[name] = read.union(*(ancestors[other] for other in read))
    lines = ["flowchart LR"]
    for name in sorted(shown):
        nearest = parents[name].difference(*(ancestors[parent] for parent in parents[name]))
        lines.append(f"    {' & '.join(sorted(nearest)) or 'staging[(staging)]'} --> {name}")
    return lines


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        list(run_demo(Home.at(folder)))
        sql_path("..", "docs", "data-dictionary.md").write_text(data_dictionary(Home.at(folder)), "utf-8")
        sql_path("published.json").write_text(published_columns(Home.at(folder)), "utf-8")
