"""The dataset's layouts. New competitions add files, so a file is told by its columns and not by its name."""

from collections.abc import Collection
from dataclasses import dataclass

from warehouse.errors import BadInputError


@dataclass(frozen=True)
class Layout:
    name: str
    key: tuple[str, ...]
    required: tuple[str, ...]
    optional: tuple[str, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return self.key + self.required + self.optional


BOARDS = Layout("boards", ("id",), ("name",), ("deadline", "lang", "description", "reference", "gpu_types"))
FLAT = Layout(
    "flat",
    ("submission_id", "runner"),
    ("leaderboard_id", "user_id", "submission_time", "score", "passed", "mode"),
    ("problem_name", "user_name", "code_id", "file_name", "status", "code"),
)
PER_SHAPE = Layout(
    "per_shape",
    ("submission_id", "run_id"),
    ("leaderboard_id", "user_id", "submission_time", "run_mode", "run_score", "run_passed", "run_result"),
    (
        "user_name",
        "file_name",
        "code",
        "code_id",
        "run_start_time",
        "run_end_time",
        "run_compilation",
        "run_meta",
        "run_system_info",
    ),
)


def layout_of(file_name: str, columns: Collection[str]) -> Layout:
    layout = max((FLAT, PER_SHAPE, BOARDS), key=lambda layout: len(set(layout.columns) & set(columns)))
    for name in layout.key + layout.required:
        if name not in columns:
            raise BadInputError(f'{file_name} has no column "{name}".')
    return layout
