"""A source that a test makes up on the spot, as a plug-in's author would."""

from dataclasses import replace

from warehouse.plugin import Source, Table, Terms
from warehouse.sources import SOURCES

TERMS = Terms("Toy", "https://example.com", "CC0-1.0", "https://example.com/licence", "Nobody", "None.", True)
TABLES = {"sheet": Table({"library": str, "m": int}, optional={"value": float, "unit": str, "gpu": str, "status": str})}
HEADER = "-- Timings.\n-- fills: timings\n-- rejects: what cannot be read\n"
COLUMNS = {
    "operation": "'gemm'",
    "axes": "{'m': m}",
    "gpu": "coalesce(gpu, 'NVIDIA B200')",
    "library": "library",
    "unit": "coalesce(unit, 'ms')",
    "value": "value",
    "status": "status",
}
SAMPLE = b"library,m,value\nfast,1,0.5\nslow,1,0.75\n"


def timings_model(header=HEADER, rows="raw_sheet", **changes):
    columns = [f"{value} as {name}" for name, value in (COLUMNS | changes).items() if value]
    return f"{header}select record_id, rejection, {', '.join(columns)} from {rows}"


def toy(folder, sample=SAMPLE, tables=TABLES, name="toy", changes=None, **models):
    """Each further argument is a model, by its name."""
    folder.mkdir(parents=True, exist_ok=True)
    for model, text in (models or {"sweep": timings_model()}).items():
        (folder / f"{model}.sql").write_text(text)
    source = Source(
        name, "/nowhere", "0 5 * * *", TERMS, lambda job: job.land_tables(tables), lambda: {"a.csv": sample},
        tables=tables, sql=folder,
    )  # fmt: skip
    return replace(source, **(changes or {}))


# A contest in which more is better: the columns are id, author and tflops.
CONTEST_TABLES = {"entries": Table({"id": str, "author": str, "tflops": float})}
CONTEST_SAMPLE = b"id,author,tflops\n1,ann,687\n2,bob,1374\n3,ann,1000\n"


def contest_models(metric="throughput:mean:TFLOP/s", rule="highest_throughput", key="id", listed="metric"):
    return {
        "entries": """-- rejects: what cannot be read
            select *, id as row_key from with_last_version('raw_entries')""",
        "results": f"""-- fills: operations, cohorts, implementations, attempts, runs, boards
            with described as (
                select
                    *, named_operation('toy', 'gemm', 'gemm') as operation_manifest,
                    digest_of(operation_manifest) as operation_digest,
                    manifest_of('WorkloadCase', {{'axes': {{'m': 1}}}}) as workload_manifest,
                    manifest_of('BenchmarkProtocol', {{'harness': {{'name': 'toy'}}}}) as protocol_manifest,
                    manifest_of('ExecutionEnvironment', {{'hardware': {{'product': 'B200'}}}}) as environment_manifest,
                    manifest_of('ImplementationRevision', {{'id': id}}) as implementation_manifest,
                    '{metric}' as metric_label, 'passed' as status,
                    timestamptz '2026-01-01' + to_days(id::integer) as observed_at
                from latest_rows('entries')
            ),
            measured as (
                select *, {{'measurements': [
                    {{'metric': {listed}, 'statistic': 'mean', 'unit': unit, 'value': tflops}}
                ]}} as run_spec
                from with_cohort('described')
            )
            select
                columns('_(digest|manifest)$'), comparison_key, metric, unit, 'mean' as statistic, status, observed_at,
                'toy' as source, 'gemm' as operation, 'gemm' as board, 'B200' as division, '{rule}' as ranking_rule,
                'toy:' || {key} as run_key, 'toy:' || id as attempt_key, id as submission_id, author,
                'toy:' || author as author_key, observed_at as submitted_at, tflops as value, tflops as standing_score,
                true as is_contending, load_id, first_seen_at, last_seen_at, withdrawn_at, is_private
            from with_run_digest('measured')""",
    }


def contest(folder, **changes):
    return toy(folder, CONTEST_SAMPLE, CONTEST_TABLES, **contest_models(**changes))


INCREMENTAL = HEADER + "-- incremental: versions\n"


def sheet(*rows):
    return "".join(f"{row}\n" for row in ["library,m,value,unit,gpu,status", *rows]).encode()


def install(patch, folder, **models):
    """Registers the toy, and returns the folder that it reads."""
    (folder / "upstream").mkdir()
    patch.setitem(SOURCES, "toy", toy(folder / "toy-sql", **(models or {"sweep": timings_model(INCREMENTAL)})))
    patch.setenv("KWH_TOY_URL", str(folder / "upstream"))
    return folder / "upstream"
