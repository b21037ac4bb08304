"""Results' code, which is read from raw, and the difference between two."""

import difflib
from collections.abc import Collection, Sequence

from warehouse.contests.lookup import Subject, rows_by
from warehouse.core.database import Connection, Row
from warehouse.errors import WarehouseError
from warehouse.home import Home


def code_diff(a: str, b: str, ours: dict[str, str], theirs: dict[str, str]) -> str:
    pairs = [(*ours, *theirs)] if len(ours) == len(theirs) == 1 else [(name, name) for name in sorted({*ours, *theirs})]
    return "".join(
        f"{line}\n"
        for left, right in pairs
        for line in difflib.unified_diff(
            ours.get(left, "").splitlines(),
            theirs.get(right, "").splitlines(),
            f"{a}/{left}",
            f"{b}/{right}",
            lineterm="",
        )
    )


def code_of(connection: Connection, home: Home, subject: Subject) -> dict[str, str]:
    """Each file's text by its name."""
    from warehouse.sources import SOURCES

    files = {(a["file_name"] or "code", a["code_sha256"]) for a in subject.attempts if a["code_sha256"]}
    digests = [run["implementation_digest"] for run in subject.runs]
    for implementation in rows_by(connection, "dim_implementations", "implementation_digest", digests):
        files |= {(file["path"], file["code_sha256"]) for file in implementation["other_files"] or []}
    if not files:
        origin = subject.attempts[0]["origin"]
        is_optional = origin in SOURCES and SOURCES[origin].has_optional_code
        advice = f"Run `kwh refresh {origin} --with-code`." if is_optional else "Its origin publishes none."
        raise WarehouseError(f"No code of {subject.name} has been landed. {advice}")
    texts = _texts(home, [sha256 for _, sha256 in files])
    return {name: texts[sha256] for name, sha256 in sorted(files)}


def with_diffs(home: Home, found: Sequence[Row]) -> list[Row]:
    """Each step's `diff` is from the one before it in its division. It is None unless the code of both was landed."""
    texts = _texts(home, {row["code_sha256"] for row in found} - {None}) if home.raw.is_dir() else {}
    compared, before = [], dict[str | None, Row]()
    for row in found:
        earlier, diff = before.get(row["division"]), None
        if earlier and earlier["code_sha256"] in texts and row["code_sha256"] in texts:
            codes = ({"code": texts[each["code_sha256"]]} for each in (earlier, row))
            diff = code_diff(earlier["submission_id"], row["submission_id"], *codes)
        compared.append(row | {"diff": diff})
        before[row["division"]] = row
    return compared


def _texts(home: Home, wanted: Collection[str]) -> dict[str, str]:
    from warehouse.ingest.raw.code import landed_code  # It imports Arrow, which no other answer needs.

    return {sha256: code.decode("utf-8", "replace") for sha256, code in landed_code(home, set(wanted))}
