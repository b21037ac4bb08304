"""Made-up SOL and gpumode sites that change from poll to poll. The same poll always gives the same replies."""

import random
import re
from collections import deque
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, urlsplit

Row = dict[str, Any]

START = datetime(2025, 10, 1, tzinfo=UTC)
POLLS_A_DAY = 4
BOARDS = 10
BOARD_ENTRIES = 300
KERNELS = 20
KERNEL_USERS = 100
LARGEST_KERNEL_USERS = 5_000
SUBMISSIONS_A_DAY = 12
WINDOW = 50
CASES = 16
BOUND_NS, BASELINE_NS = 20_000, 150_000
DEADLINE = datetime(2036, 1, 1, tzinfo=UTC)


def polls_of(day: int) -> range:
    """Days and polls count from 1."""
    return range((day - 1) * POLLS_A_DAY + 1, day * POLLS_A_DAY + 1)


def results_made(days: int) -> dict[str, int]:
    """How many results each site has shown by then. Its first load shows only what it started with."""
    return {
        "sol": LARGEST_KERNEL_USERS + (KERNELS - 1) * KERNEL_USERS + KERNELS * SUBMISSIONS_A_DAY * (days - 1),
        "gpumode": BOARDS * (BOARD_ENTRIES + days * POLLS_A_DAY - 1),
    }


class Board:
    """A gpumode board: each author's best."""

    def __init__(self, number: int) -> None:
        self.id, self.name = 900 + number, f"made-up-{number}"
        self._chance, self._ids = random.Random(f"board {number}"), count(20_000_000 + number, BOARDS)
        self._bests = [
            self._entry(user, self._chance.uniform(1e-4, 1e-3), 1, START - timedelta(minutes=BOARD_ENTRIES - user))
            for user in range(BOARD_ENTRIES)
        ]

    def improve(self, now: datetime) -> None:
        user = self._chance.randrange(BOARD_ENTRIES)
        old, submitted_at = self._bests[user], now - timedelta(hours=self._chance.random())
        score = old["score"] * self._chance.uniform(0.95, 0.99)
        self._bests[user] = self._entry(user, score, old["submission_count"] + 1, submitted_at)

    def summary(self) -> Row:
        leaders = [{name: row[name] for name in ("rank", "score", "user_name")} for row in self._ranked()[:3]]
        return {**self._heading(), "id": self.id, "priority_gpu_type": "B200", "top_users": leaders,
                "visibility": "public"}  # fmt: skip

    def reply(self, now: datetime) -> Row:
        return {
            **self._heading(), "benchmarks": [{"size": 1024 << n, "seed": n} for n in range(4)], "lang": "Python",
            "description": "Made up for a benchmark.", "reference": "# made up", "time_left": str(DEADLINE - now),
            "rankings": {"B200": self._ranked()},
        }  # fmt: skip

    def _heading(self) -> Row:
        return {"name": self.name, "deadline": DEADLINE.isoformat(), "gpu_types": ["B200"]}

    def _ranked(self) -> list[Row]:
        rows = sorted(self._bests, key=lambda row: row["score"])
        return [
            {**row, "rank": n + 1, "prev_score": row["score"] - rows[n - 1]["score"] if n else None}
            for n, row in enumerate(rows)
        ]

    def _entry(self, user: int, score: float, submissions: int, submitted_at: datetime) -> Row:
        return {
            "user_name": f"made-up live {user}", "score": score, "file_name": "made_up.py",
            "submission_id": next(self._ids), "submission_time": submitted_at.isoformat(),
            "submission_count": submissions, "line_count": self._chance.randrange(20, 900),
        }  # fmt: skip


class Kernel:
    """A SOL kernel: its newest submissions, and each user's best. Every user starts with one submission."""

    def __init__(self, number: int, users: int) -> None:
        self.id, self.name = number, f"{number:03}_made_up"
        self._chance, self._ids = random.Random(f"kernel {number}"), count(100_000 + number, KERNELS)
        self._newest: deque[Row] = deque(maxlen=WINDOW)
        self._bests: dict[int, Row] = {}
        self._submissions = 0
        for user in range(1, users + 1):
            # Even now and odd later, since a board's entry is matched to a submission by its user and latency.
            ns = 2 * self._chance.randrange(BOUND_NS, BASELINE_NS)
            self._submit(user, ns, True, START - timedelta(minutes=users - user + 1))

    def gain(self, now: datetime) -> None:
        """A day's submissions. About one in four is its user's new best, and one in ten is incorrect."""
        for n in range(SUBMISSIONS_A_DAY):
            user = self._chance.randint(1, len(self._bests))
            excess = (self._bests[user]["latency_ms"] * 1e6 - BOUND_NS) * self._chance.uniform(0.95, 1.15)
            submitted_at = now - timedelta(days=1 - (n + self._chance.random()) / SUBMISSIONS_A_DAY)
            self._submit(user, round(BOUND_NS + excess) | 1, self._chance.random() > 0.1, submitted_at)

    def summary(self) -> Row:
        return {"id": self.id, "name": self.name, "title": self.name, "gpu_types": ["B200"], "tags": ["made-up"],
                "submission_count": self._submissions}  # fmt: skip

    def definition(self) -> Row:
        tensor = {"shape": ["rows", "width"], "dtype": "bfloat16"}
        times = {"baseline_latency_ms": BASELINE_NS / 1e6, "sol_ms": BOUND_NS / 1e6}
        return {
            **self.summary(), "description": "Made up for a benchmark.", "baseline": "# made up",
            "axes": {"rows": {"type": "var"}, "width": {"type": "const", "value": 64 * self.id}},
            "inputs": {"x": tensor}, "outputs": {"y": tensor}, "baseline_latency_ms": BOUND_NS / 1e6,
            "latency_unit": "ms", "workloads": [{"axes": {"rows": 2**n}, **times} for n in range(CASES)],
        }  # fmt: skip

    def listing(self, offset: int, limit: int) -> Row:
        limit = min(limit, WINDOW)
        page = list(self._newest)[offset : offset + limit]
        return {"submissions": page, "total": len(self._newest), "offset": offset, "limit": limit}

    def board(self) -> Row:
        shown = ("user_id", "username", *_figures(BOUND_NS), "submitted_at")
        rows = sorted(self._bests.values(), key=lambda row: (row["latency_ms"], row["id"]))
        references = [
            {"username": name, **_figures(ns), "rank": None, "is_reference": True}
            for name, ns in (("SOL Bound", BOUND_NS), ("Scoring Baseline", BASELINE_NS))
        ]
        entries = [
            {"rank": n + 1, "submission_id": row["id"], **{name: row[name] for name in shown},
             "sol_score_diff": round(row["sol_score"] - rows[n - 1]["sol_score"], 6) if n else None}
            for n, row in enumerate(rows)
        ]  # fmt: skip
        return {"kernel_id": self.id, "kernel_name": self.name, "gpu_type": "B200", "latency_unit": "ms",
                "evaluation_stack_version": "v1.1", "rankings": references + entries}  # fmt: skip

    def _submit(self, user: int, ns: int, is_correct: bool, submitted_at: datetime) -> None:
        time = submitted_at.replace(tzinfo=None)
        row = {
            "id": next(self._ids), "type": "kernel", "user_id": user, "username": f"made-up {user}",
            "kernel_id": self.id, "kernel_name": self.name, "kernel_title": self.name, "submission_mode": "release",
            "status": "COMPLETED", "is_correct": is_correct, **_figures(ns), "gpu_type": "B200",
            "worker_id": f"made-up-{user % 4}", "evaluation_stack_version": "v1.1", "is_disqualified": False,
            "submitted_at": time.isoformat(), "finished_at": (time + timedelta(seconds=40)).isoformat(),
            **dict.fromkeys((
                "collection_id", "collection_submission_id", "collection_title", "benchmark_results", "error_log",
                "disqualification_reason", "disqualification_source", "disqualified_at", "original_filename",
            )),
        }  # fmt: skip
        self._submissions += 1
        self._newest.appendleft(row)
        if is_correct and (user not in self._bests or row["latency_ms"] < self._bests[user]["latency_ms"]):
            self._bests[user] = row


def _figures(ns: int) -> Row:
    return {
        "sol_score": round(1 / (1 + (ns - BOUND_NS) / (BASELINE_NS - BOUND_NS)), 6),
        "latency_ms": ns / 1e6,
        "fast_1_count": CASES if ns < BASELINE_NS else 0,
        "fast_1_total": CASES,
        "avg_speedup": round(BASELINE_NS / ns, 4),
    }


class LiveSites:
    """Both sites. They keep only what they show, so a late poll costs as little as an early one."""

    def __init__(self) -> None:
        self._poll = 1
        self._boards = {board.id: board for board in map(Board, range(BOARDS))}
        self._kernels = {n: Kernel(n, KERNEL_USERS if n > 1 else LARGEST_KERNEL_USERS) for n in range(1, KERNELS + 1)}

    @property
    def _now(self) -> datetime:
        return START + timedelta(days=self._poll / POLLS_A_DAY)

    def advance_to(self, poll: int) -> None:
        while self._poll < poll:
            self._poll += 1
            for board in self._boards.values():
                board.improve(self._now)
            if self._poll % POLLS_A_DAY == 0 and self._poll > POLLS_A_DAY:
                for kernel in self._kernels.values():
                    kernel.gain(self._now)

    def document(self, address: str) -> Row | None:
        url = urlsplit(address)
        site, _, path = url.path[1:].partition("/")
        if site == "gpumode" and (data := self._gpumode(path)):
            return {"code": 0, "message": "Success", "data": data}
        if site == "sol" and (data := self._sol(path, dict(parse_qsl(url.query)))):
            return {"data": data}
        return None

    def _gpumode(self, path: str) -> Row | None:
        if path == "leaderboard-summaries":
            return {"leaderboards": [board.summary() for board in self._boards.values()], "now": self._now.isoformat()}
        found = re.fullmatch(r"leaderboard/(\d+)", path)
        return self._boards[int(found[1])].reply(self._now) if found else None

    def _sol(self, path: str, query: dict[str, str]) -> Row | None:
        if path == "kernels":
            return {"kernels": [kernel.summary() for kernel in self._kernels.values()]}
        if path == "submissions":
            kernel = self._kernels[int(query["kernel_id"])]
            return kernel.listing(int(query.get("offset", 0)), int(query.get("limit", 20)))
        if found := re.fullmatch(r"kernels/(\d+)", path):
            return self._kernels[int(found[1])].definition()
        found = re.fullmatch(r"leaderboard/kernel/(\d+)/B200", path)
        is_known = query.get("evaluation_stack_version") == "v1.1"
        return self._kernels[int(found[1])].board() if found and is_known else None
