"""What `local` keeps in raw, and the records that staging reads. A file is kept after a line of options."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import PurePath
from typing import Any

from warehouse.core.decoding import EncodingError, decoded
from warehouse.errors import BadInputError
from warehouse.ingest.raw.documents import with_byte_order_mark
from warehouse.ingest.readers.text import Record, as_text, whole_reply
from warehouse.kernels.names import family_of
from warehouse.sources.local.case import Case, File, NeedsFlagError, Options
from warehouse.sources.local.formats import read_cases
from warehouse.sources.local.serving import SERVING_FORMATS, cases_of_stored, stored_runs
from warehouse.sources.local.units import EXAMPLES, parse_unit

RESULTS, SERVING, NOTE, COMMITS = "results", "serving", "note", "commits"
LATER_OPTIONS = ("ignored", "encoding", "decimal", "set_aside", "server")


def document(body: bytes, options: Options) -> bytes:
    """Options that came after release 0.2.0 are written only if given, so that a file added before is known again."""
    said = {name: value for name, value in asdict(options).items() if value or name not in LATER_OPTIONS}
    return json.dumps(said).encode() + b"\n" + body


def kept_of(body: bytes, cases: Sequence[Case], options: Options) -> tuple[str, bytes]:
    """A file's kind of input, and what raw keeps of it."""
    return (SERVING, stored_runs(cases)) if options.format in SERVING_FORMATS else (RESULTS, body)


def split(kind: str, stored: bytes) -> Iterator[Record]:
    if kind in (NOTE, COMMITS):
        yield from whole_reply(kind, stored)
        return
    first_line, _, body = stored.partition(b"\n")
    options = Options(**json.loads(first_line))
    for case in cases_of_stored(body) if kind == SERVING else _cases_in(body, options):
        yield Record(case.place, as_text(completed(case, options)))


def _cases_in(body: bytes, options: Options) -> list[Case]:
    try:
        text, _ = decoded(body if options.encoding else with_byte_order_mark(body), options.encoding)
    except EncodingError:
        text = body.decode("cp1252", "replace")  # As release 0.2.0 accepted it.
    return read_cases(File(text, options, is_stored=True))


def default_operation(options: Options) -> str:
    """For a format that names none. A Triton file is called after its plot."""
    return options.operation or (PurePath(options.file_name).stem if options.format == "triton" else options.project)


def completed(case: Case, options: Options) -> dict[str, Any]:
    """With what the user said, and what follows from it."""
    spelt = case.unit or options.unit
    if not (options.gpu or case.gpu):
        raise NeedsFlagError(f"{case.place}: it does not say which GPU this ran on. Name it with --gpu.")
    if not spelt and case.value is not None:
        raise NeedsFlagError(f"{case.place}: it does not say what its values are. Give --unit: {EXAMPLES}.")
    if not (unit := parse_unit(spelt or "ns")):
        raise BadInputError(f'{case.place}: the unit "{spelt}" is not known. Use {EXAMPLES}.')
    operation = options.operation or case.operation or default_operation(options)
    family, axes = family_of(operation, case.axes)
    return vars(case) | {
        "operation": operation,
        "family": family,
        "axes": axes,
        "metric": unit.metric,
        "unit": unit.name,
        "protocol": case.protocol | ({"counts": unit.counts} if unit.counts else {}),
        "gpu": options.gpu or case.gpu,
        "dtype": case.dtype or options.dtype,
        "project": options.project,
        "commit": options.commit or case.commit or options.default_commit,
        "at": options.at or case.at,
        "labels": case.labels | {"ordered_at": options.at or case.at or options.ordered_at},
    }
