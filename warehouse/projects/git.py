"""What git says of the folder that a command runs in, if it is a repository."""

import os
import subprocess
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from warehouse.errors import WarehouseError


def resolved(revision: str) -> str | None:
    return _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def resolved_all(revisions: Sequence[str]) -> dict[str, str]:
    """The commit of each one that the repository has. None may hold white space."""
    asked = "".join(f"{revision}^{{commit}}\n" for revision in revisions)
    lines = (_git("cat-file", "--batch-check=%(objectname)", given=asked) or "").splitlines()
    return {revision: line for revision, line in zip(revisions, lines, strict=False) if " " not in line}


def parents_from(commits: Sequence[str], most: int | None = None) -> dict[str, list[str]]:
    """The parents of these commits and of their ancestors, or of the newest `most`."""
    listed = _ancestors(commits, "--parents", *([f"--max-count={most}"] if most else []))
    return {child: parents for child, *parents in map(str.split, listed)}


def first_parents(commits: Sequence[str]) -> set[str]:
    """These commits, their first parents, and so on."""
    return set(_ancestors(commits, "--first-parent")) if commits else set()


def remotes() -> list[str]:
    return (_git("remote") or "").split()


def default_branch(remote: str) -> str | None:
    """As the clone has noted it. The remote is not asked."""
    prefix = f"refs/remotes/{remote}/"
    target = _git("symbolic-ref", "--quiet", f"{prefix}HEAD")
    return target.removeprefix(prefix) if target else None


def is_shallow() -> bool:
    return _git("rev-parse", "--is-shallow-repository") == "true"


def refusal() -> str | None:
    """What git says if it will not read a repository that is here, as when a container's user does not own it."""
    if not any((folder / ".git").exists() for folder in (Path.cwd(), *Path.cwd().parents)):
        return None
    done = _run(["rev-parse", "--git-dir"], "")
    return "git is not installed." if done is None else " ".join(done.stderr.split()) if done.returncode else None


def committed_at(revision: str) -> datetime | None:
    commit = resolved(revision)
    seconds = commit and _git("show", "--no-patch", "--no-show-signature", "--format=%ct", commit)
    return datetime.fromtimestamp(int(seconds), UTC) if seconds and seconds.isdecimal() else None


def has_changes() -> bool:
    return bool(_git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))


def _ancestors(commits: Sequence[str], *options: str) -> list[str]:
    if (listed := _git("rev-list", *options, "--stdin", given="\n".join(commits))) is None:
        raise WarehouseError(f"git could not list the ancestors of {commits[0][:10]}. Try `git fsck`.")
    return listed.splitlines()


def _git(*arguments: str, given: str = "") -> str | None:
    done = _run(arguments, given)
    return done.stdout.strip() if done and not done.returncode else None


def _run(arguments: Sequence[str], given: str) -> subprocess.CompletedProcess[str] | None:
    # A partial clone would otherwise ask its remote for each commit that it lacks.
    environment = os.environ | {"GIT_NO_LAZY_FETCH": "1"}
    try:
        return subprocess.run(
            ["git", *arguments],
            input=given,
            capture_output=True,
            text=True,
            errors="replace",
            env=environment,
            timeout=120,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
