"""The difference between two results' code."""

import difflib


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
