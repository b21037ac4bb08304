"""The data dictionary, from the SQL headers: python -m warehouse.dictionary > docs/data-dictionary.md"""

import tempfile

from warehouse.demo import run_demo
from warehouse.home import Home
from warehouse.models import read_models
from warehouse.reading import connect

INTRODUCTION = """\
# Data dictionary

Generated from the headers in `sql/marts` by `python -m warehouse.dictionary`. Start from [results](#results).
All times are UTC.
"""


def data_dictionary(home: Home) -> str:
    """A built warehouse gives the columns' order and types."""
    published = [model for model in read_models("marts").values() if model.materialize not in ("scratch", "internal")]
    lines = [INTRODUCTION, " · ".join(f"[{model.name}](#{model.name})" for model in published)]
    with connect(home.path) as connection:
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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        list(run_demo(Home.at(folder)))
        print(data_dictionary(Home.at(folder)), end="")
