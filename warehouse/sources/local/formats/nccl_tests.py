"""What nccl-tests and rccl-tests print. Of its two times, that out of place is read, as in NVIDIA's tables."""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median

from warehouse.errors import BadInputError
from warehouse.sources.local.case import Axis, Case, File, NeedsFlagError
from warehouse.sources.local.formats.sheets import measure

TIMER = "nccl_tests"
PREFIX = re.compile(r"(?m)^[ \t]{0,9}(\d{1,6}:(?=[ #\n])|\[\d{1,9},\d{1,9}\]<std(out|err)>:)")
"""Slurm's and mpirun's."""
MESSAGE = re.compile(r"[A-Za-z][\w.-]{0,200}:\d{1,9}:\d{1,9} \[\d{1,4}\] .{0,200}?[NR]CCL (INFO|WARN)")
RANK = re.compile(r"#\s+Rank\s+(\d+)\s+(?:Group\s+(\d+)\s+)?Pid\s+\d+\s+on\s+(\S+)\s+device\s+\d+\s+\[\S*\]\s*(.*)")
NAMED = re.compile(r"#\s*Collective test starting: (\w+?)_perf")
ROW = re.compile(r"\s*\d+\s+\d+\s+[a-z]")
KINDS = (
    "all_reduce",
    "all_gather",
    "reduce_scatter",
    "all_to_all",
    "broadcast",
    "reduce",
    "gather",
    "scatter",
    "sendrecv",
)
DTYPES = {
    "float": "fp32",
    "half": "fp16",
    "bfloat16": "bf16",
    "double": "fp64",
    "f8e4m3": "fp8_e4m3",
    "f8e5m2": "fp8_e5m2",
}


def read(file: File) -> list[Case]:
    cases = []
    for number, lines in enumerate(_runs(PREFIX.sub("", file.text).split("\n")), 1):
        if any(ROW.match(line) for line in lines):
            cases += _cases(file, lines, f"run {number}")
    if cases and not re.search(r"Out of bounds values|Avg bus bandwidth", file.text[-len(file.text) // 2 :]):
        file.notices.append("It does not end as a whole log does, so it may have been cut off.")
    return cases


def _runs(lines: list[str]) -> Iterator[list[str]]:
    """Without the library's messages, which may land in the middle of a row."""
    run, begun, has_rows = list[str](), "", False
    for line in lines:
        if "CCL " in line and (message := MESSAGE.search(line[:2000])):
            begun += line[: message.start()] if ROW.match(line) else ""
            continue
        line, begun = begun + line, ""
        if has_rows and (NAMED.match(line.lstrip()) or line.lstrip().startswith("# nThread")):
            yield run
            run, has_rows = [], False
        run.append(line.strip())
        has_rows |= bool(ROW.match(line))
    yield run


def _cases(file: File, lines: list[str], place: str) -> list[Case]:
    ranks = {found[1]: found for line in lines if (found := RANK.match(line))}.values()
    header = next((line.lstrip("#").split() for line in lines if re.match(r"#\s+size\s+count\s", line)), [])
    if not ranks or not {"type", "time", "algbw", "busbw"} <= set(header):
        raise BadInputError(f"{place}: it lacks its Rank lines or its table's header. Add the whole log.")
    if len(gpus := {rank[4] for rank in ranks}) > 1 and not file.options.gpu:
        raise NeedsFlagError(f"{place}: it ran on {' and '.join(sorted(gpus))}. Name them with --gpu.")
    group = [rank for rank in ranks if rank[2] in (None, "0")]
    rows = [_row(place, header, line.split()) for line in lines if ROW.match(line)]
    kind = _kind(file, place, lines, rows, len(group))
    gpu, hosts = next(iter(gpus)), Counter(rank[3] for rank in group)
    fixed: dict[str, Axis] = {"kind": kind, "gpus": len(group)}
    fixed |= {name: count for name, count in (("nodes", len(hosts)), ("groups", len(ranks) // len(group))) if count > 1}
    version = re.search(r"\b([NR]CCL) version:? (\d[\d.]*)", file.text[:65536])
    library = "rccl" if re.search("AMD|Instinct|gfx", file.options.gpu or gpu) else "nccl"
    is_in_graph = any(re.match(r"# nThread.* graph: [1-9]", line) for line in lines[:50])
    return [
        Case(
            f"{place}, {row['size']} bytes",
            measure(place, "time", row["time"]),
            "us",
            fixed
            | {"bytes": int(row["size"])}
            | ({} if row.get("redop", "sum") in ("sum", "none") else {"redop": row["redop"]}),
            kind,
            status="failed" if re.fullmatch(r"[1-9]\d*", row.get("#wrong", "")) else "passed",
            gpu=gpu or None,
            implementation=library,
            dtype=DTYPES.get(row["type"], row["type"]),
            software={library: version[2]} if version else {},
            timer=TIMER,
            protocol={"launch": "graph"} if is_in_graph else {},
            statistic="mean",
        )
        for row in rows
        if int(row["size"])
    ]


def _row(place: str, header: list[str], cells: list[str]) -> dict[str, str]:
    """The first column of each name is out of place. Older logs leave redop and root empty where they do not apply."""
    names = list(header)
    if "redop" in names and len(cells) > 3 and not cells[3].isalpha():
        names.remove("redop")
    if "root" in names and len(cells) == len(names) - 1 and "." in cells[names.index("root")]:
        names.remove("root")
    if len(cells) < len(names) or (len(cells) > len(names) and "timestamp" not in names):
        raise BadInputError(
            f"{place}: the row of {cells[0][:20]} bytes has {len(cells)} values, and the header {len(names)}."
        )
    return dict(reversed(list(zip(names, cells, strict=False))))


def _kind(file: File, place: str, lines: list[str], rows: list[dict[str, str]], gpus: int) -> str:
    """The bus bandwidth is the algorithm's times a factor, which tells some collectives from others."""
    named = next((found[1] for line in lines if (found := NAMED.match(line))), None)
    if not (stated := file.options.operation or named):
        raise NeedsFlagError(f"{place}: it does not name its collective. Give --operation: {', '.join(KINDS)}.")
    folded = {kind.replace("_", ""): kind for kind in KINDS}
    kind, own = (folded.get(re.sub(r"[\W_]|perf$", "", name.lower())) for name in (stated, named or stated))
    if file.options.operation and not kind:
        raise NeedsFlagError(f'--operation takes {", ".join(KINDS)} for this log, and not "{stated}".')
    share = (gpus - 1) / gpus
    factor = 2 * share if kind == "all_reduce" else 1 if kind in ("broadcast", "reduce", "sendrecv") else share
    speeds = [(measure(place, "busbw", row["busbw"]) or 0, measure(place, "algbw", row["algbw"]) or 0) for row in rows]
    factors = [bus / algorithm for bus, algorithm in speeds if algorithm > 1]
    if kind != own or (file.options.operation and factors and abs(median(factors) - factor) > 0.03):
        raise NeedsFlagError(
            f"{place}: its name or its bus bandwidth is not that of {kind} on {gpus} GPUs. Mend --operation."
        )
    return kind or stated
