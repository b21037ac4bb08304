"""Random histories of four sources, and a plain model of what they leave in the warehouse.

`land_history(seed, home)`, or `python -m tests.histories HOME SEED [STEPS]`, lands one and does not build.
"""

import os
import random
import sys
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from unittest.mock import patch

from tests import given
from tests.kwh import Kwh
from tests.upstream import Upstream

STEPS = 28
SOURCES = ("gpumode", "sol", "kernelbot", "liger")
# Each input's source, and the numbers that its rows take. Where numbers overlap, two inputs can hold one result.
INPUTS = {
    "a.parquet": ("kernelbot", range(1, 21)),
    "b.parquet": ("kernelbot", range(15, 31)),
    "submissions.parquet": ("kernelbot", range(200, 216)),
    540: ("gpumode", range(21, 41)),
    541: ("gpumode", range(60, 80)),
    399: ("gpumode", range(208, 224)),
    "listing 1": ("sol", range(1, 31)),
    "listing 2": ("sol", range(31, 61)),
    "unlisted 1": ("sol", range(100, 120)),
    "unlisted 2": ("sol", range(100, 120)),
    "all_benchmark_data.csv": ("liger", range(1, 21)),
    "all_benchmark_data_cutile.csv": ("liger", range(15, 31)),
}
MAY_VANISH = {"kernelbot": "b.parquet", "gpumode": 541, "liger": "all_benchmark_data_cutile.csv"}
OWN_FILES = {"kernelbot": "a.parquet", "liger": "all_benchmark_data.csv"}
BOARDS = {540: ("matmul_v2", "H100"), 541: ("made-up", "H100"), 399: ("amd-fp8-mm", "MI300")}
PER_SHAPE_NUMBERS = range(200, 224)
EDITS = ("add", "add", "correct", "flag", "reorder", "repeat", "spoil", "mend", "remove", "remove", "bring back")
MOST_ROWS = 20


@dataclass(frozen=True)
class Row:
    number: int
    value: float
    is_sound: bool = True
    is_flagged: bool = False
    """Disqualified, hacked or failed, where the source can say so."""

    @property
    def user(self):
        return self.number % 5 + 1


class Rows:
    """One input's rows, of which at least one is always sound."""

    def __init__(self, chance, numbers):
        self.chance, self.unused = chance, chance.sample(numbers, len(numbers))
        self.now, self.removed = [Row(self.unused.pop(), self._value()) for _ in range(5)], []

    def change(self):
        for edit in self.chance.choices(EDITS, k=self.chance.randint(1, 4)):
            rows, removed = self._edited(edit, list(self.now))
            if any(row.is_sound for row in rows) and len(rows) <= MOST_ROWS:
                self.now = rows
                self.removed += removed

    def _value(self):
        return self.chance.randint(2, 24) / 4  # Few enough for ties.

    def _edited(self, edit, rows):
        chance = self.chance
        at, gap = chance.randrange(len(rows)), chance.randint(0, len(rows))
        spoilt = [n for n, row in enumerate(rows) if not row.is_sound]
        match edit:
            case "add" if self.unused:
                rows.insert(gap, Row(self.unused.pop(), self._value(), is_sound=chance.random() > 0.15))
            case "correct":
                rows[at] = replace(rows[at], value=self._value())
            case "flag":
                rows[at] = replace(rows[at], is_flagged=not rows[at].is_flagged)
            case "reorder":
                chance.shuffle(rows)
            case "repeat":
                rows.insert(gap, chance.choice([rows[at], replace(rows[at], value=self._value())]))
            case "spoil":
                rows[at] = replace(rows[at], is_sound=False)
            case "mend" if spoilt:
                at = chance.choice(spoilt)
                rows[at] = replace(rows[at], is_sound=True)
            case "remove":
                return rows[:at] + rows[at + 1 :], [rows[at]]
            case "bring back" if self.removed:
                rows.insert(gap, self.removed.pop(chance.randrange(len(self.removed))))
        return rows, []


class State(NamedTuple):
    origin: str
    score_seconds: float
    is_withdrawn: bool


@dataclass
class Model:
    """What the loads so far say of flat KernelBot rows and of gpumode's entries on flat boards."""

    versions: dict = field(default_factory=lambda: defaultdict(list))
    """By source, each content that an input has had, oldest first."""
    holding: dict = field(default_factory=dict)
    """By source and address, the place in `versions` of each input's present content."""

    def note(self, source, address, inputs):
        versions, before, after = self.versions[source], self.holding.get((source, address), {}), {}
        for name, rows in inputs.items():
            if name in before and versions[before[name]] == (name, rows):
                after[name] = before[name]
            else:
                after[name] = len(versions)
                versions.append((name, rows))
        self.holding[source, address] = after

    def attempts(self):
        """The state of each attempt key."""
        entries = self._latest("gpumode")
        states = {}
        for number, (board, row, is_there) in entries.items():
            gave_way = any(
                is_shown and (its_board, other.user) == (board, row.user) and other.value <= row.value
                for its_board, other, is_shown in entries.values()
            )
            states[number] = State("gpumode", _seconds(row), not (is_there or gave_way))
        for number, (_, row, is_there) in self._latest("kernelbot").items():
            states[number] = State("kernelbot", _seconds(row), not is_there)
        return {f"kernelbot:{n}/H100": state for n, state in states.items() if n not in PER_SHAPE_NUMBERS}

    def _latest(self, source):
        """Each number's input, its latest sound row, and whether it is still upstream, sound or not."""
        versions = self.versions[source]
        held = {at for (name, _), inputs in self.holding.items() if name == source for at in inputs.values()}
        upstream = {row.number for at in held for row in versions[at][1]}
        latest = {}
        # The last write wins: a version that holds, then the newest, then the first of its repeats.
        for at in sorted(range(len(versions)), key=lambda at: at in held):
            name, rows = versions[at]
            latest |= {row.number: (name, row, row.number in upstream) for row in reversed(rows) if row.is_sound}
        return latest


def _seconds(row):
    return row.value / 1000


def _flat(row):
    changes = {} if row.is_sound else {"score": -row.value} if row.number % 2 else {"submission_time": None}
    status = "hacked" if row.is_flagged else "succeeded"
    return given.flat(row.number, _seconds(row), row.user, status=status) | changes


def _per_shape(row, user_ids):
    cases = [given.case(row.value * 1e6), given.case(row.value * 2e6, m=2048)]
    changes = {"run_score": _seconds(row), "run_passed": not row.is_flagged}
    if not row.is_sound and row.number % 2:
        cases[1]["mean"] = "garbled"
    elif not row.is_sound:
        changes["submission_time"] = None
    return given.per_shape(row.number, cases, user_ids[row.user], **changes)


def _site_entry(row, rank):
    # A flag changes only the file's name, as the site has no such thing.
    changes = {"file_name": f"{row.is_flagged}.py"} | ({} if row.is_sound else {"score": f"about {row.value}"})
    return given.site_entry(row.number, _seconds(row), row.user, rank) | changes


def _latency(row):
    return row.value if row.is_sound else "garbled"


class History:
    def __init__(self, seed, kwh, upstream):
        self.chance, self.kwh, self.upstream, self.model = random.Random(seed), kwh, upstream, Model()
        self.inputs = {name: Rows(self.chance, numbers) for name, (_, numbers) in INPUTS.items()}
        self.own = {source: Rows(self.chance, range(8, 21)) for source in OWN_FILES}
        self.gone, self.user_ids = set(), range(6)
        upstream.kernels, upstream.page_size = {n: given.kernel(n) for n in (1, 2)}, 6

    def start(self):
        for source in SOURCES:
            self._load(source)

    def step(self):
        """One load of one source."""
        chance = self.chance
        (source,) = chance.choices(SOURCES, weights=(3, 2, 4, 2))
        if source in self.own and chance.random() < 0.2:
            self._load_own(source)
            return
        names = self._names(source)
        for name in chance.sample(names, chance.randint(1, len(names))):
            self.inputs[name].change()
        name, vanishes = MAY_VANISH.get(source), False
        if name and chance.random() < (0.6 if name in self.gone else 0.25):
            self.gone ^= {name}
            vanishes = name in self.gone
        self._load(source, accept_shrink=vanishes)

    def _names(self, source):
        return [name for name in INPUTS if INPUTS[name][0] == source and name not in self.gone]

    def _load(self, source, **options):
        inputs = {name: self.inputs[name].now for name in self._names(source)}
        if source == "kernelbot":
            if self.chance.random() < 0.6:
                self.user_ids = self.chance.sample(range(1, 10), 6)  # So few that one user draws another's old id.
            self.upstream.dataset.clear()
            self.upstream.dataset |= {name: self._file(name, rows) for name, rows in inputs.items()}
        elif source == "liger":
            self.upstream.files = {f"liger/{name}": self._file(name, rows) for name, rows in inputs.items()}
        elif source == "gpumode":
            self.upstream.gpumode_boards = {board: self._site_board(board, rows) for board, rows in inputs.items()}
        else:
            for kernel in self.upstream.kernels:
                self._serve_kernel(kernel, inputs[f"listing {kernel}"], inputs[f"unlisted {kernel}"])
        self.kwh.land(source, **options)
        self.model.note(source, None, inputs)

    def _load_own(self, source):
        """A `--from --mirror` load, of a file with an upstream file's name and some of its keys."""
        name, rows, folder = OWN_FILES[source], self.own[source], self.kwh.path / "own" / source
        rows.change()
        folder.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(self._file(name, rows.now))
        self.kwh.land(source, folder, mirror=True)
        self.model.note(source, folder, {name: rows.now})

    def _file(self, name, rows):
        if name.endswith(".csv"):
            return given.sheet(*(given.liger_row(64 * row.number, _latency(row)) for row in rows)).encode()
        if name == "submissions.parquet":
            return given.parquet(*(_per_shape(row, self.user_ids) for row in rows))
        return given.parquet(*map(_flat, rows))

    def _site_board(self, board, rows):
        name, runner = BOARDS[board]
        entries = (_site_entry(row, rank) for rank, row in enumerate(rows, 1))
        return given.site_board(*entries, name=name, runner=runner)

    def _serve_kernel(self, kernel, listed, unlisted):
        self.upstream.submissions[kernel] = [
            given.submission(row.number, _latency(row), row.user, kernel_id=kernel, is_disqualified=row.is_flagged)
            for row in listed
        ]
        if (kernel, "v1.1") in self.upstream.sol_boards and self.chance.random() < 0.3:
            return  # The board lags behind the listing.
        ranked = sorted((row for row in listed if row.is_sound and not row.is_flagged), key=lambda row: -row.value)
        entries = [*{row.user: (row, row.user) for row in ranked}.values(), *((row, row.user + 5) for row in unlisted)]
        self.upstream.sol_boards[kernel, "v1.1"] = [
            given.sol_entry(row.number, _latency(row), user, rank)
            for rank, (row, user) in enumerate(sorted(entries, key=lambda entry: entry[0].value), 1)
        ]


def land_history(seed, home, steps=STEPS, after_step=lambda step, model: None):
    """Land every source at step 0, and one load at each later step. Returns the model."""
    settings = {"KWH_REQUEST_INTERVAL": "0", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "NO_PROXY": "127.0.0.1,localhost"}
    with closing(Upstream()) as upstream, patch.dict(os.environ, upstream.environment() | settings):
        os.environ.pop("KWH_KERNELBOT_URL", None)
        history = History(seed, Kwh(home), upstream)
        for step in range(steps + 1):
            (history.step if step else history.start)()
            after_step(step, history.model)
    return history.model


if __name__ == "__main__":
    land_history(int(sys.argv[2]), sys.argv[1], *map(int, sys.argv[3:]))
