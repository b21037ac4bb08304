"""What describes a snapshot: its Frictionless data package and its README."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from warehouse.core import disk
from warehouse.core.database import Row
from warehouse.core.version import __version__
from warehouse.rights import Uncovered
from warehouse.snapshots import FORMAT, PACKAGE, PACKAGE_CHECKSUM, VIEWS
from warehouse.snapshots.tables import Table
from warehouse.snapshots.views import views_script

FIELD_TYPES = {
    "VARCHAR": "string",
    "JSON": "string",
    "BOOLEAN": "boolean",
    "INTEGER": "integer",
    "BIGINT": "integer",
    "DOUBLE": "number",
    "TIMESTAMP WITH TIME ZONE": "datetime",
}

README = """\
---
{configurations}---

# kernel-warehouse snapshot {name}

GPU kernel benchmark results as Parquet. Start from `results.parquet`, and compare runs only within one
`comparison_key`. The table `timings` is in the files `timings.<source>.<family>.parquet`.
`datapackage.json` describes every column, with keys, row counts and checksums.

From this folder, `duckdb -init views.sql` gives all of the warehouse's tables, views and macros by name. Or:

```python
import duckdb, pandas, polars

duckdb.sql("select source, count(*) from 'results.parquet' group by all").show()
polars.scan_parquet("results.parquet").filter(polars.col("rank") == 1).collect()
pandas.read_parquet("standings.parquet")
```

## Sources and terms

The upstream data was changed: it was reshaped, and digests, ranks and flags were added.

{terms}
"""

NOT_COVERED = (
    "This snapshot holds {phrase}. The sources' licences do not cover private rows (`is_private`) or unlicensed boards "
    "(`dim_boards.is_redistributable` is false), and ranks, records and leads count both. "
    "For a snapshot that can be passed on, use `kwh export --redistributable-only`."
)


def describe(
    folder: Path,
    name: str,
    created: datetime,
    tables: Sequence[Table],
    sources: Sequence[Row],
    details: Row,
    uncovered: Uncovered,
) -> None:
    terms = [
        f"- **{s['title']}** ({s['url']}). {s['licence']}: {s['licence_url']}. "
        f"Credit: {s['attribution']}. {s['rights']}"
        for s in sources
    ]
    warning = NOT_COVERED.format(phrase=uncovered.phrase) if uncovered.phrase else None
    if warning:
        terms.insert(0, f"**Warning.** {warning}\n")
    details = {**details, "has_private": uncovered.has_private, "unlicensed_boards": uncovered.unlicensed_boards}
    readme = folder / "README.md"
    readme.write_text(
        README.format(name=name, terms="\n".join(terms), configurations=_configurations(tables)), encoding="utf-8"
    )
    (folder / VIEWS).write_text(views_script(tables), encoding="utf-8")
    details = {**details, "views_sha256": disk.sha256_of(folder / VIEWS)}
    licences = sorted({(source["licence"], source["licence_url"]) for source in sources if source["licence_url"]})
    package = {
        "name": f"kernel-warehouse-{name.lower()}",
        "title": "GPU kernel benchmark results",
        **({"description": warning} if warning else {}),
        "created": created.isoformat(timespec="seconds"),
        **({"licenses": [{"title": title, "path": path} for title, path in licences]} if licences else {}),
        "sources": [
            {"title": source["title"], "path": source["url"] or "README.md"}
            | {key: source[key] for key in ("source", "licence", "attribution", "rights", "is_redistributable")}
            for source in sources
        ],
        "resources": [_resource(table) for table in tables],
        "kwh": {"format": FORMAT, "version": __version__, "readme_sha256": disk.sha256_of(readme), **details},
    }
    (folder / PACKAGE).write_text(json.dumps(package, indent=1, default=datetime.isoformat), encoding="utf-8")
    (folder / PACKAGE_CHECKSUM).write_bytes(checksum_line(disk.sha256_of(folder / PACKAGE)))


def _configurations(tables: Sequence[Table]) -> str:
    """What lets Hugging Face's `datasets` load each table by its name. It cannot load an empty one."""
    files: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    have_splits = {table.split_of for table in tables}
    for table in tables:
        if table.row_count and table.name not in have_splits:
            split = table.name.removeprefix(f"{table.split_of}_") if table.split_of else "train"
            files[table.split_of or table.part_of or table.name][split].append(table.path.name)
    configs = [
        {"config_name": name, "data_files": [{"split": split, "path": paths} for split, paths in splits.items()]}
        for name, splits in files.items()
    ]
    return "configs:" + "".join(f"\n  - {json.dumps(config)}" for config in configs) + "\n"


def checksum_line(sha256: str) -> bytes:
    """As `sha256sum --check` reads it."""
    return f"{sha256}  {PACKAGE}\n".encode()


def _resource(table: Table) -> dict[str, Any]:
    fields = [
        {"name": c.name, "type": FIELD_TYPES.get(c.type, "any"), "description": c.description} for c in table.columns
    ]
    return {
        "name": table.name,
        "type": "table",
        "description": table.description,
        "path": table.path.name,
        "format": "parquet",
        "mediatype": "application/vnd.apache.parquet",
        # No "bytes": `frictionless validate` cannot count a Parquet file's, and would call the package invalid.
        "hash": f"sha256:{table.sha256}",
        **({"part_of": table.part_of} if table.part_of else {}),
        **({"split_of": table.split_of} if table.split_of else {}),
        **({"version": table.version} if table.version else {}),
        "rows": table.row_count,
        "schema": {"fields": fields} | ({"primaryKey": table.key} if table.key else {}),
    }
