"""NVIDIA SOL-ExecBench: every kernel, its submissions and its boards, through the leaderboard's API."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote, unquote

from warehouse.core import limits
from warehouse.errors import BadInputError
from warehouse.ingest.fetch.http import Document, RefusedError
from warehouse.ingest.readers.boards import without_standing
from warehouse.ingest.readers.text import Record, as_text, elements, members, parse_json, well_formed
from warehouse.sources import made_up
from warehouse.sources.fields import fields_of, list_in, numeric_id, require_fields
from warehouse.sources.job import Fetch
from warehouse.sources.source import Source, Terms

KNOWN_STACKS = ("v1.0", "v1.1")
PAGE_SIZE = 100
WINDOW = 50
"""The site lists only so many of a kernel's newest submissions. sql/staging/sol/windows.sql has the same number."""
KERNEL_FIELDS = """id name title description gpu_types tags op_type axes inputs outputs baseline reference
    baseline_latency_ms latency_unit sol_is_dummy workloads submission_count""".split()  # noqa: SIM905
RESULT_FIELDS = """id type user_id username kernel_id kernel_name kernel_title collection_id collection_submission_id
    collection_title submission_mode status is_correct sol_score latency_ms benchmark_results fast_1_count fast_1_total
    avg_speedup gpu_type worker_id evaluation_stack_version is_disqualified disqualification_reason
    disqualification_source disqualified_at submitted_at finished_at error_log original_filename rank submission_id
    sol_score_diff is_reference""".split()  # noqa: SIM905


def fetch(job: Fetch) -> None:
    reply, data = job.api("/kernels")
    listed = list_in(reply, data, "kernels")
    require_fields(reply.address, listed, ["id"])
    job.landing.add_documents("kernels", "kernel_list", [reply], [str(members(row).get("id")) for row in listed])
    kernels = {key: members(row) for row in listed if (key := numeric_id(members(row).get("id")))}

    # Boards are named boards/<kernel>/<gpu>/<stack>; one that was landed before is asked for again.
    divisions: dict[str, set[tuple[str, str]]] = {kernel: set() for kernel in kernels}
    for name in job.landing.previous:
        kind, *parts = map(unquote, name.split("/"))
        if kind == "boards" and parts[0] in kernels:
            divisions[parts[0]].add((parts[1], parts[2]))

    refusal = None
    for kernel in job.progress.track("sol: kernels and submissions", list(kernels)):
        gpus = _fetch_kernel(job, kernel).get("gpu_types") or kernels[kernel].get("gpu_types")
        gpus = [gpu for gpu in elements(gpus) if isinstance(gpu, str)]
        divisions[kernel] |= {(gpu, stack) for gpu in gpus for stack in KNOWN_STACKS}
        if not refusal:
            try:
                divisions[kernel] |= _fetch_listing(job, kernel)
            except RefusedError as error:
                if error.status not in (401, 403):
                    raise
                refusal = f"/submissions answered HTTP {error.status}"
                job.landing.problems.append(f"{refusal}, so the listings were not read; the boards were.")
        if refusal:
            job.landing.skip(f"submissions/{kernel}", refusal)

    stacks = {stack for pairs in divisions.values() for _, stack in pairs}
    boards = [
        (kernel, gpu, stack)
        for kernel, pairs in divisions.items()
        for gpu in sorted({gpu for gpu, _ in pairs})
        for stack in sorted(stacks)
    ]
    for board in job.progress.track("sol: boards", boards):
        _fetch_board(job, *board)


def _fetch_kernel(job: Fetch, kernel: str) -> Mapping[str, Any]:
    name = f"kernels/{kernel}"
    try:
        reply, data = job.api(f"/{name}")
    except RefusedError as error:
        _skip_if_missing(job, name, error)
        return {}
    job.landing.note_fields("kernel", data, KERNEL_FIELDS)
    job.landing.add_documents(name, "kernel", [reply], [kernel])
    return data


def _fetch_listing(job: Fetch, kernel: str) -> set[tuple[str, str]]:
    """Land a kernel's submissions and return the GPUs and stacks that they name."""
    name = f"submissions/{kernel}"
    try:
        pages, rows, is_complete = _read_pages(job, kernel)
        if not is_complete:
            pages, rows, is_complete = _read_pages(job, kernel)
    except RefusedError as error:
        _skip_if_missing(job, name, error)
        return set()
    if not is_complete:
        job.landing.problems.append(f"{name} ended before its total, so its rows were added and none withdrawn.")
    require_fields(name, list(rows.values()), ["id", "status", "gpu_type", "evaluation_stack_version"])
    job.landing.note_fields("submission", fields_of(rows.values()), RESULT_FIELDS)
    ids = [int(key) for key in rows if numeric_id(key) and int(key) < 2**63]
    window_from = min(ids) if ids and len(rows) == WINDOW else None
    job.landing.add_documents(name, "listing", pages, list(rows), is_complete=is_complete, window_from=window_from)
    pairs = [(row.get("gpu_type"), row.get("evaluation_stack_version")) for row in rows.values()]
    return {(gpu, stack) for gpu, stack in pairs if gpu and stack and isinstance(gpu, str) and isinstance(stack, str)}


def _read_pages(job: Fetch, kernel: str) -> tuple[list[Document], dict[str, dict[str, Any]], bool]:
    """The pages, their rows without repeats, and whether no row can have been missed."""
    pages: list[Document] = []
    rows: dict[str, dict[str, Any]] = {}
    totals: list[int] = []
    offset = 0
    while True:
        reply, data = job.api("/submissions", f"kernel_id={kernel}&offset={offset}&limit={PAGE_SIZE}")
        page, total = list_in(reply, data, "submissions"), data.get("total")
        if not isinstance(total, int):
            raise BadInputError(f'{reply.address} has no "total".')
        if pages and page and reply.body == pages[-1].body:
            raise BadInputError(f"{reply.address} repeats the page before it: the API ignores the offset.")
        pages.append(reply)
        totals.append(total)
        for position, row in enumerate(map(members, page), offset):
            rows[numeric_id(row.get("id")) or f"row {position}"] = row
        offset += len(page)
        if not page or offset >= total:
            # A row removed while paging pulls an unread one onto a page that was already read.
            return pages, rows, totals == sorted(totals) and len(rows) >= totals[0]
        if len(pages) >= limits.PAGES or total > limits.PAGES * max(PAGE_SIZE, len(page)):
            raise BadInputError(f"{reply.address} lists {total:,} rows, past the limit of {limits.PAGES:,} pages.")


def _fetch_board(job: Fetch, kernel: str, gpu: str, stack: str) -> None:
    gpu, stack = (quote(well_formed(text), safe="") for text in (gpu, stack))
    name = f"boards/{kernel}/{gpu}/{stack}"
    try:
        reply, data = job.api(f"/leaderboard/kernel/{kernel}/{gpu}", f"evaluation_stack_version={stack}")
    except RefusedError as error:
        if error.status == 404 or (error.status in (400, 422) and name not in job.landing.previous):
            return  # The kernel has no board on this stack.
        raise
    entries = [row for row in map(members, list_in(reply, data, "rankings")) if row.get("is_reference") is not True]
    require_fields(name, entries, ["user_id", "latency_ms"])
    job.landing.note_fields("board_entry", fields_of(entries), RESULT_FIELDS)
    # Keyed by user: a row that its author improved on is not a lost one.
    job.landing.add_documents(name, "board", [reply], [str(row.get("user_id")) for row in entries])


def _skip_if_missing(job: Fetch, name: str, error: RefusedError) -> None:
    if error.status != 404:
        raise error
    job.landing.keep_absent(name)
    job.landing.problems.append(f"{name} is listed but answered HTTP 404, so it was not read.")


def split(kind: str, body: bytes) -> Iterator[Record]:
    data = members(members(parse_json(body)).get("data"))
    if kind == "kernel":
        # The count rises every day while the definition stays.
        yield Record("", as_text({"data": {name: value for name, value in data.items() if name != "submission_count"}}))
        return
    rows = elements(data.get({"kernel_list": "kernels", "listing": "submissions", "board": "rankings"}[kind]))
    division = {"gpu_type": data.get("gpu_type"), "stack": data.get("evaluation_stack_version")}
    for number, row in enumerate(rows, 1):
        if kind == "kernel_list":
            yield Record(f"item {number}", as_text({"id": members(row).get("id")}))
        elif kind == "listing":
            yield Record(f"item {number}", as_text({"row": row}), paging_key=numeric_id(members(row).get("id")) or "")
        elif members(row).get("is_reference") is not True:  # Those are bounds, not results.
            entry, rank = without_standing(row, ["sol_score_diff"])
            yield Record(f"item {number}", as_text({**division, "row": entry}), rank)


# Four real results, as KernelIndex shows them: kernel, submission, author, time, ms, score, speed-up, faster, cases.
REAL_RESULTS = {
    "045_fused_linear_gelu_grn_linear": (
        1451, "Amir M. Mir | SF Tensor", "2026-04-22T09:08:29.467", 0.198383, 0.377963, 0.6655, 2, 14),
    "061_tanh_gated_residual_add_backward": (
        3152, "doubleAI", "2026-05-20T08:30:55.588", 0.016062, 0.807553, 2.9244, 16, 16),
    "003_fused_add_rmsnorm_h7168": (17583, "Rapid Impala", "2026-07-06T08:21:15.262", 0.013146, 0.466016, 0.9207, 2, 8),
    "004_gemm_n128_k2048": (8787, "ZCode", "2026-06-16T03:18:16.543", 0.010549, 0.498204, 0.9934, 7, 25),
}  # fmt: skip


def sample() -> Mapping[str, bytes]:
    fields = (
        "id",
        "username",
        "submitted_at",
        "latency_ms",
        "sol_score",
        "avg_speedup",
        "fast_1_count",
        "fast_1_total",
    )
    replies: dict[str, Any] = {"/kernels": {"kernels": [{"id": n} for n in range(1, len(REAL_RESULTS) + 1)]}}
    for kernel, (name, real) in enumerate(REAL_RESULTS.items(), 1):
        baseline, bound, cases = real[3] * real[5], real[3] / 5, real[7]
        rows: list[dict[str, Any]] = [{**dict(zip(fields, real, strict=True)), "user_id": 100 + kernel}]
        for attempt in made_up.contest(name, datetime(2026, 5, 1), 8):
            ms = round(bound * 2 * attempt.slowness, 6)
            score = round(1 / (1 + (ms - bound) / (baseline - bound)), 6)
            values = (900_000 + 100 * kernel + attempt.number, attempt.author, attempt.time, ms, score)
            rows.append({**dict(zip(fields, values, strict=False)), "user_id": attempt.user})
        shared = {"status": "COMPLETED", "is_correct": True, "gpu_type": "B200", "evaluation_stack_version": "v1.0"}
        tensor = {"shape": ["rows", str(kernel * 1024)], "dtype": "bfloat16"}
        replies[f"/kernels/{kernel}"] = {
            "id": kernel, "name": name, "description": "A made-up definition and bound for the demo.",
            "gpu_types": ["B200"], "tags": ["made-up"], "axes": {"rows": {"type": "var"}},
            "inputs": {"x": tensor}, "outputs": {"y": tensor}, "baseline_latency_ms": bound,
            "workloads": [
                {"axes": {"rows": 2**n}, "baseline_latency_ms": baseline, "sol_ms": bound} for n in range(cases)
            ],
        }  # fmt: skip
        listing = {"submissions": [{**shared, **row} for row in rows], "total": len(rows)}
        replies[f"/submissions?kernel_id={kernel}&offset=0&limit={PAGE_SIZE}"] = listing
    return {path: made_up.encoded({"data": data}) for path, data in replies.items()}


SOURCE = Source(
    name="sol",
    address="https://research.nvidia.com/benchmarks/sol-execbench/api",
    cron="10 3 * * *",
    terms=Terms(
        title="NVIDIA SOL-ExecBench",
        url="https://research.nvidia.com/benchmarks/sol-execbench",
        licence="NVIDIA site terms",
        licence_url="https://research.nvidia.com/benchmarks/sol-execbench",
        attribution="NVIDIA SOL-ExecBench public leaderboard",
        rights="The site's terms restrict automated collection and commercial use. Do not redistribute these rows.",
        is_redistributable=False,
    ),
    fetch=fetch,
    sample=sample,
    split=split,
    describing_kinds=("kernel_list", "kernel"),
    kernelindex_name="sol-execbench",
    is_api=True,
    at_most_daily=True,
)
