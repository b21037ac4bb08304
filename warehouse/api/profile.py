"""Where does this trace's time go, and what is slow?"""

from warehouse.api.answer import Answer, Place, opened
from warehouse.errors import UsageError, naming
from warehouse.home import Location
from warehouse.timings.estimates.estimator import Estimator
from warehouse.workloads.profile import ProfileRow, notes_on_profile, profile_rows
from warehouse.workloads.trace_events import read_trace
from warehouse.workloads.trace_kernels import traced_kernels


def profile(trace: Location, *, gpu: str | None = None, home: Place = None) -> Answer[ProfileRow]:
    """Each operation and shape of a PyTorch profiler trace, beside the time that the libraries' tables expect.

    trace is the file's path, and gpu by default the one that it names. The largest possible saving comes first.
    """
    with naming(trace):
        events = read_trace(trace)
    if not (gpu := gpu or events.gpu):
        raise UsageError(f"{trace} does not name its GPU. Give it, as in --gpu mi300x.")
    traced = traced_kernels(events)
    with opened(home) as connection:
        rows = profile_rows(Estimator(connection, for_serving=True), traced, gpu)
    return Answer(ProfileRow, rows, list(notes_on_profile(rows)))
