"""What the snapshots and databases of earlier releases lack, and what stands in for it.

Only here do published tables' readers name sources: those releases knew no others.
"""

_NOT_RECORDED = {"is_private": "null::boolean"}
_STANDING_SCORE = {"standing_score": "coalesce(sol_score, latency_ns / 1e9)"}

ADDED_COLUMNS = {
    "dim_boards": {
        **_NOT_RECORDED,
        "is_redistributable": "null::boolean",
        "ranked_by": "case ranking_rule when 'highest_sol_score' then 'SOL score' when 'lowest_score' then 'time' end",
    },
    "dim_cohorts": {"higher_is_better": "case when metric is not null then false end"},
    "dim_sources": {"is_measurer": "kernelindex_name is not null or url is null"},
    "fact_attempts": {
        **_NOT_RECORDED,
        "counts_for_failure_rate": "null::boolean",
        "is_unchecked": "null::boolean",
        "is_skipped": "null::boolean",
        "standing_score": "coalesce(sol_score, score_seconds)",
    },
    "fact_runs": {"reported_ms": "null::double"},
    "fact_published_standings": _NOT_RECORDED,
    "fact_serving_runs": _NOT_RECORDED,
    "load_report": {"rows_out_of_scope": "null::bigint", **_NOT_RECORDED},
    "results": _NOT_RECORDED,
    "timings": {"is_latest": "null::boolean", "is_spike": "false"},
    "standings": {**_STANDING_SCORE, "ranked_by": "if(sol_score is null, 'time', 'SOL score')"},
}

ADDED_TABLES = {
    "history_gaps": {"source": "varchar", "board": "varchar", "after_at": "timestamptz", "before_at": "timestamptz"},
    "timing_faults": {
        **dict.fromkeys(
            ("slice_key", "source", "input", "family", "operation", "gpu", "library", "version"), "varchar"
        ),
        **dict.fromkeys(("implementation", "timer", "dtype", "input_dtype", "scaling"), "varchar"),
        "is_windowed": "boolean",
        "reason": "varchar",
        **dict.fromkeys(("timings", "impossible"), "bigint"),
        "explanation": "varchar",
        "is_private": "boolean",
    },
    "timing_coverage": {
        **dict.fromkeys(("source", "family", "operation", "gpu", "library", "version"), "varchar"),
        "is_private": "boolean",
        **dict.fromkeys(("timings", "eligible"), "bigint"),
        **dict.fromkeys(("oldest_at", "newest_at"), "timestamptz"),
    },
}
"""They are opened empty."""


def is_unlicensed(is_private: str) -> str:
    """A condition on the attempts of a release that did not record it, given one for their being private."""
    return f"""origin = 'gpumode' and source || ':' || board not in (
        select source || ':' || board from fact_attempts where origin = 'kernelbot' and not {is_private}
    )"""


def ranked_by(standing: dict[str, object]) -> object:
    return standing.get("ranked_by") or ("time" if standing["sol_score"] is None else "SOL score")
