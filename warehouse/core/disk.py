"""Durable file operations: what they publish survives a kill or a power cut whole."""

import contextlib
import hashlib
import os
from pathlib import Path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum_of(path: Path) -> str:
    """Against damage to files that only this program reads. It is several times faster than SHA-256."""
    import xxhash

    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()


def signature(path: Path) -> str:
    """Changes whenever the file does, without reading it."""
    stat = path.stat()
    return f"{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}-{stat.st_ino}"


def size_of(path: Path) -> int:
    """The bytes in a file or under a folder. Files may come and go meanwhile."""
    total = 0
    for each in [path, *path.rglob("*")]:
        with contextlib.suppress(OSError):
            total += each.stat().st_size if each.is_file() else 0
    return total


def publish(finished: Path, target: Path) -> None:
    """Flush a file or a flat folder to disk and rename it into place."""
    for path in [*finished.iterdir(), finished] if finished.is_dir() else [finished]:
        _flush(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    finished.replace(target)
    _flush(target.parent)


def replace_text(target: Path, text: str) -> None:
    replace_bytes(target, text.encode())


def replace_bytes(target: Path, content: bytes) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            file.write(content)
        publish(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    if os.name != "posix":
        return
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
