"""What git says of the folder that a command runs in, if it is a repository."""

import subprocess
from datetime import UTC, datetime


def resolved(revision: str) -> str | None:
    return _git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def committed_at(revision: str) -> datetime | None:
    commit = resolved(revision)
    seconds = commit and _git("show", "--no-patch", "--no-show-signature", "--format=%ct", commit)
    return datetime.fromtimestamp(int(seconds), UTC) if seconds and seconds.isdecimal() else None


def has_changes() -> bool:
    return bool(_git("--no-optional-locks", "status", "--porcelain", "--untracked-files=no"))


def _git(*arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, text=True, errors="replace", timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout.strip()
