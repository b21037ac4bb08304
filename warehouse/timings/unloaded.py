"""Saying which command loads the library tables of a GPU that a question names."""

from warehouse.core.database import Connection
from warehouse.kernels.gpus import is_same_gpu
from warehouse.sources.aiconfigurator import SOURCE
from warehouse.sources.aiconfigurator.gpus import NOT_ASKED, short_name, system_of, usual_systems


def how_to_load(connection: Connection, gpu: str | None, *, only_if_left_out: bool = False) -> str | None:
    """None if they are loaded, or if there are none. `only_if_left_out` asks that a load has passed over them."""
    if not gpu:
        return None
    inputs = connection.execute(
        "select distinct input, state = 'changed' as is_loaded from load_report "
        "where source = ? and (state = 'changed' or note = ?)",
        [SOURCE.name, NOT_ASKED],
    ).fetchall()
    loaded = {system_of(name) for name, is_loaded in inputs if is_loaded}
    known = {system_of(name) for name, _ in inputs}
    if not only_if_left_out:
        known.update(usual_systems(connection))
    fitting = sorted(system for system in known if is_same_gpu(gpu, system))
    if not fitting or loaded.intersection(fitting):
        return None
    name = short_name(fitting[0])
    return f"NVIDIA's library tables for {name} are not loaded. `kwh refresh {SOURCE.name} --gpu {name}` loads them."
