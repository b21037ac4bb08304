"""Drawing answers into image files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warehouse.errors import UsageError, WarehouseError
from warehouse.escaping import printable

FORMATS = (".png", ".svg", ".pdf")
MARKERS = "osD^v"


@dataclass(frozen=True)
class Curves:
    title: str
    x_label: str
    y_label: str
    lines: Mapping[str, Sequence[tuple[float, float]]]


def draw_curves(curves: Curves, path: Path) -> None:
    figure = _figure(path, 4.5)
    axes = figure.subplots()
    for number, (name, points) in enumerate(curves.lines.items()):
        axes.plot(*zip(*points, strict=True), marker=MARKERS[number % len(MARKERS)], markersize=3.5, label=_plain(name))
    sizes = [x for points in curves.lines.values() for x, _ in points]
    if 0 < 8 * min(sizes) <= max(sizes):
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel=_plain(curves.x_label), ylabel=curves.y_label, ylim=(0, None))
    axes.legend(frameon=False, fontsize=9)
    _finish(axes, curves.title)
    _save(figure, path)


def _figure(path: Path, height: float) -> Any:
    from matplotlib.figure import Figure  # Not pyplot, which would look for a display.

    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"--plot takes a file that ends in {', '.join(FORMATS)}, and not {path.name}.")
    return Figure(figsize=(8, height), dpi=110, layout="constrained")


def _finish(axes: Any, title: str) -> None:
    axes.set_title(_plain(title), loc="left", fontsize=10, fontweight="bold", wrap=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e4e8ed")
    axes.set_axisbelow(True)


def _plain(text: str) -> str:
    """Matplotlib takes what is between dollar signs for a formula, and hides a label that starts with `_`."""
    return printable(text).replace("$", r"\$").lstrip("_")


def _save(figure: Any, path: Path) -> None:
    try:
        figure.savefig(path)
    except OSError as error:
        raise WarehouseError(f"{path} cannot be written: {error.strerror}.") from None
