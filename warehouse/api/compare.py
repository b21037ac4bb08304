"""Which of these two results is better?"""

from warehouse.api.answer import Answer, Place, opened
from warehouse.contests.code import code_diff, code_of
from warehouse.contests.lookup import look_up
from warehouse.core.database import Row
from warehouse.home import Home
from warehouse.timings.compare import compared, notes_on_comparison


def compare(a: str, b: str, *, raw: Home | None = None, home: Place = None) -> Answer[Row]:
    """One row, with each cohort that the two share. With `raw`, it has the difference between their code too."""
    with opened(home) as connection:
        subjects = [look_up(connection, name) for name in (a, b)]
        row = compared(connection, *subjects)
        if raw:
            row["diff"] = code_diff(a, b, *(code_of(connection, raw, subject) for subject in subjects))
    verdict, *flags = notes_on_comparison(row)
    return Answer(dict, [row], flags, [verdict])
