"""A server's times, and the runs that they rest on."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from warehouse.cli.output import Cells, print_cells, print_wrapped
from warehouse.core.units import readable_ns
from warehouse.core.wording import counted, joined, listed


def readable_ms(ms: float | None) -> str:
    return readable_ns(float(f"{ms:.3g}") * 1e6) if ms else "unknown"


def readable_tpot(row: Mapping[str, Any]) -> str:
    """In milliseconds, with its 90% range if it has one."""
    if not row["tpot_ms"]:
        return "unknown"
    ms, low, high = (f"{float(f'{row[key]:.3g}'):g}" for key in ("tpot_ms", "tpot_low_ms", "tpot_high_ms"))
    return ms if low == high else f"{ms} ({low}-{high})"


def readable_runs(row: Mapping[str, Any]) -> str:
    """Where they come from, with their dates and versions. The JSON has each one."""
    runs = row["runs"]
    sources, dates, versions = (sorted({run[key] for run in runs} - {None}) for key in ("source", "date", "version"))
    when = " to ".join(dict.fromkeys([*dates[:1], *dates[-1:]])) or "undated"
    named = joined(listed(sources), when, f"version {listed(versions)}" if versions else None, by=", ")
    if row["basis"] == "corrected":
        return f"corrected by {counted(len(runs), 'run')} nearby ({named})."
    batches = listed([f"{run['batch']:,}" for run in runs])
    return f"{'between the runs' if runs[1:] else 'the run'} of {batches} requests ({named})."


def readable_marks(server: Mapping[str, Any]) -> list[str]:
    """How it differs from a plain one."""
    return [*["disagg"] * bool(server["is_disaggregated"]), *{server["speculation"]} - {None, "none"}]


def print_standings(found: Sequence[Mapping[str, Any]]) -> None:
    def cells(row: Mapping[str, Any]) -> Cells:
        own, best = row["output_tokens_per_s_per_gpu"], row["best_public_tokens_per_s_per_gpu"]
        return {
            "batch": row["batch"],
            "in/out": f"{row['input_tokens']}/{row['output_tokens']}",
            "TPOT, ms": f"{row['tpot_ms']:.1f}",
            "expected": readable_tpot({**row, "tpot_ms": row["expected_tpot_ms"]}),
            "verdict": row["verdict"],
            "TTFT": readable_ms(row["ttft_ms"]),
            "expected TTFT": readable_ms(row["expected_ttft_ms"]),
            "basis": row["basis"],
            "tok/s/GPU": own and f"{own:,.1f}",
            "best public": best and f"{best:,.1f}",
        }

    for title, group in groupby(found, "{model} in {dtype}, on {gpus} × {gpu} with {library}".format_map):
        print_wrapped(title)
        print_cells(list(map(cells, rows := list(group))))
        for row in rows:
            if row["runs"]:
                print_wrapped(f"Expected at a batch of {row['batch']:,}: {readable_runs(row)}")
            for run in (best := row["best_public_runs"])[-1:]:
                server = joined(run["library"], counted(run["gpus"], "GPU"), *readable_marks(run), by=", ")
                rests_on = readable_runs({"basis": None, "runs": best})
                print_wrapped(f"The best public server that is as fast for each user ({server}): {rests_on}")
