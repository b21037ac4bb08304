"""What the snapshots of earlier versions lack, and what stands in for it when they are opened."""

_NOT_RECORDED = {"is_private": "null::boolean"}

ADDED_COLUMNS = {
    "dim_boards": {**_NOT_RECORDED, "is_redistributable": "null::boolean"},
    "fact_attempts": {**_NOT_RECORDED, "counts_for_failure_rate": "null::boolean", "is_unchecked": "null::boolean"},
    "fact_runs": {"reported_ms": "null::double"},
    "fact_published_standings": _NOT_RECORDED,
    "fact_serving_runs": _NOT_RECORDED,
    "load_report": {"rows_out_of_scope": "null::bigint", **_NOT_RECORDED},
    "results": _NOT_RECORDED,
}

ADDED_TABLES = {
    "history_gaps": {"source": "varchar", "board": "varchar", "after_at": "timestamptz", "before_at": "timestamptz"},
}
"""They are opened empty."""
