"""Drawing answers into image files."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from math import inf
from pathlib import Path
from typing import TYPE_CHECKING, Any

from warehouse.cli.output import say
from warehouse.core import disk
from warehouse.core.escaping import printable
from warehouse.core.units import readable_value
from warehouse.core.wording import cut
from warehouse.errors import UsageError, WarehouseError
from warehouse.kernels.gpus import short_gpu
from warehouse.timings.curves import Curves

if TYPE_CHECKING:
    from warehouse.api.plan import Plan
    from warehouse.timings.estimates.curve import Curve
    from warehouse.workloads.serving.search import Option
    from warehouse.workloads.traces.timeline import Split

PALE_COLOURS = ("#80b1d3", "#8dd3c7", "#b3de69", "#bc80bd", "#ffed6f", "#fdb462", "#fb8072", "#bebada")
"""Black text can be read on each."""
GREYS = (14, 15)
"""Their places in the palette tab20."""
FORMATS = (".png", ".svg", ".pdf")
MARKERS = "osD^v"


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


def draw_estimates(curve: "Curve", path: Path, *, marks_shape: bool) -> None:
    """A line and a band for each library, with a dot where the shape was measured."""
    figure, shape = _figure(path, 4.5), curve.shape
    axes = figure.subplots()
    for name, points in curve.lines.items():
        sizes, times, lows, highs = zip(*((x, e.latency_ns, e.low_ns, e.high_ns) for x, e in points), strict=True)
        measured = [at for at, (_, found) in enumerate(points) if found.basis == "measured"]
        (line,) = axes.plot(
            sizes, times, linewidth=1.2, marker="o", markersize=3, markevery=measured, label=_plain(name)
        )
        if not measured:
            near = {(p["axes"][curve.axis], p["latency_ns"]) for _, found in points for p in found.points()[:2]}
            axes.plot(
                *zip(*near, strict=True), linestyle="", marker="x", markersize=3, color=line.get_color(), alpha=0.6
            )
        axes.fill_between(sizes, lows, highs, color=line.get_color(), alpha=0.18, linewidth=0)
    if marks_shape:
        axes.axvline(shape.axes[curve.axis], color="#8a94a0", linewidth=1, linestyle="--")
    axes.set_xscale("log", base=2)
    axes.set(xlabel=curve.axis, yscale="log", ylabel="time and 90% range (• measured, × measured nearby)")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    for formatted in (axes.yaxis.set_major_formatter, axes.yaxis.set_minor_formatter):
        formatted(lambda ns, _: readable_value(ns, "ns") if f"{ns:e}"[0] in "125" else "")
    axes.legend(frameon=False, fontsize=9)
    hidden = (curve.axis, *shape.assumed)
    fixed = " ".join(f"{name}={value}" for name, value in shape.axes.items() if name not in hidden)
    _finish(axes, f"Estimate · {shape.family} · {fixed} · {shape.dtype} · {shape.gpu}")
    _save(figure, path)


def draw_model(found: Sequence[Mapping[str, Any]], path: Path) -> None:
    """For the prefill and for a decode step, a bar of kernels for each GPU and library."""
    from matplotlib import colormaps

    figure = _figure(path, 2.8 + 0.7 * len(found))
    by_share = sorted((kernel for row in found for kernel in row["kernels"]), key=lambda k: -(k["share"] or 0))
    palette = [colormaps["tab20"](number) for number in range(20) if number not in GREYS]
    colours = dict(zip(dict.fromkeys(kernel["name"] for kernel in by_share), palette, strict=False))
    bars = {}
    for axes, phase in zip(figure.subplots(2), ("prefill", "decode"), strict=True):
        labels = []
        for place, row in enumerate(found):
            kernels, start = [kernel for kernel in row["kernels"] if kernel["phase"] == phase], 0.0
            for kernel in kernels:
                ms, name = (kernel["total_ns"] or 0) / 1e6, kernel["name"] if kernel["name"] in colours else "others"
                bars[name] = axes.barh(place, ms, left=start, color=colours.get(name, "lightgrey"))
                start += ms
            lacks = "" if all(kernel["latency_ns"] for kernel in kernels) else " (incomplete)"
            labels.append(_plain(f"{row['gpu']}, {row['library']}{lacks}"))
        axes.set_yticks(range(len(found)), labels, fontsize=8)
        axes.invert_yaxis()
        _finish(axes, f"{found[0]['model']}: {'a prefill' if phase == 'prefill' else 'a decode step'}, in ms")
    figure.legend(list(bars.values()), list(bars), loc="outside lower center", ncols=5, frameon=False, fontsize=8)
    _save(figure, path)


def draw_plan(plan: "Plan", title: str, path: Path) -> None:
    """For each GPU, what no other of its options beats on both axes, among those that meet the target for TTFT."""
    figure, by_gpu = _figure(path, 5), dict[str, list["Option"]]()
    axes, targets = figure.subplots(), plan.targets
    timely = [option for option in plan.options if targets.shares(option.prediction)[1] <= 1] or plan.options
    for option in sorted(timely, key=lambda option: option.prediction.tpot_ms):
        by_gpu.setdefault(option.setup.gpu, []).append(option)
    for number, (gpu, options) in enumerate(sorted(by_gpu.items())):
        runs = [option for option in options if option.prediction.basis == "measured"]
        axes.plot([], [], color=f"C{number}", label=_plain(short_gpu(gpu)))
        axes.plot(*_frontier(runs), color=f"C{number}", marker="o", markersize=4, linewidth=1.2)
        estimates = _frontier([option for option in options if not option.run])
        axes.plot(*estimates, color=f"C{number}", marker="o", markersize=4, linestyle=":", linewidth=0.8, mfc="white")
    axes.plot([], [], color="grey", marker="o", markersize=4, label="measured")
    axes.plot([], [], color="grey", marker="o", markersize=4, linestyle=":", mfc="white", label="estimated")
    if targets.tpot_ms < inf:
        axes.axvline(1e3 / targets.tpot_ms, color="#8a94a0", linewidth=1, linestyle="--", label="target")
    axes.set(xlabel="tokens a second for each user", ylabel="output tokens a second for each GPU", yscale="log", xlim=0)
    axes.yaxis.set_major_formatter("{x:,g}")
    figure.legend(loc="outside right upper", frameon=False, fontsize=8)
    _finish(axes, title)
    _save(figure, path)


def _frontier(quickest_first: Sequence["Option"]) -> tuple[list[float], list[float]]:
    for_user, for_gpu = list[float](), list[float]()
    for found in (option.prediction for option in quickest_first):
        if not for_gpu or found.output_tokens_per_s_per_gpu > for_gpu[-1]:
            for_user.append(1e3 / found.tpot_ms)
            for_gpu.append(found.output_tokens_per_s_per_gpu)
    return for_user, for_gpu


def draw_splits(splits: Mapping[str, "Split"], path: Path) -> None:
    """A bar for each trace, with the time that collectives are hidden marked below it."""
    from warehouse.workloads.traces.categories import CATEGORIES, COLLECTIVE, IDLE

    figure, bars = _figure(path, 1.9 + 0.6 * len(splits)), {}
    axes, colours = figure.subplots(), dict(zip(CATEGORIES, PALE_COLOURS, strict=True))
    for place, split in enumerate(splits.values()):
        rows, start = {row["category"]: row for row in split.rows}, 0.0
        for row in (rows[name] for name in (*CATEGORIES, IDLE) if name in rows):
            name, ms, colour = row["category"], row["total_ns"] / 1e6, colours.get(row["category"], "lightgrey")
            bars[name] = axes.barh(place, ms, 0.6, left=start, color=colour)
            if row["share"] > 0.05:
                axes.bar_label(bars[name], [f"{row['share']:.0%}"], label_type="center", fontsize=8)
            if name == COLLECTIVE and (hidden := row["hidden_ns"] / 1e6):
                bars["hidden collective"] = axes.barh(
                    place + 0.37, hidden, 0.1, start - hidden, color=colour, alpha=0.5
                )
            start += ms
    axes.set_yticks(range(len(splits)), [_plain(cut(Path(name).name, 40)) for name in splits], fontsize=8)
    axes.invert_yaxis()
    figure.legend(list(bars.values()), list(bars), loc="outside lower center", ncols=5, frameon=False, fontsize=8)
    _finish(axes, "The GPU's span, in ms")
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
        figure.savefig(image := BytesIO(), format=path.suffix[1:].lower())
        disk.replace_bytes(path.resolve(), image.getvalue())
    except OSError as error:
        raise WarehouseError(f"{path} cannot be written: {error.strerror}.") from None
    say(f"Drew {path}.")


def draw_histories(histories: Mapping[str, Sequence[Mapping[str, Any]]], path: Path) -> None:
    """A panel for each series, from its points as `kwh history` has them."""
    figure = _figure(path, 0.6 + 2.1 * len(histories))
    panels = figure.subplots(len(histories), squeeze=False)[:, 0]
    for axes, (name, points) in zip(panels, histories.items(), strict=True):
        values = [point["value"] or float("nan") for point in points]
        axes.plot(values, marker="o", markersize=2.5, linewidth=1)
        for index, point in enumerate(points):
            if point["is_change"]:
                colour = "#c0392b" if point["verdict"] == "slower" else "#2e8b57"
                axes.axvline(index, color=colour, linewidth=1, linestyle="--")
                axes.annotate(
                    f" {point['change']:+.0%}", (index, 0.9), xycoords=("data", "axes fraction"), color=colour
                )
            elif point["is_outlier"]:
                axes.plot(index, point["value"], marker="x", color="#8a94a0", markersize=8)
        ticks = range(0, len(points), max(len(points) // 7, 1))
        axes.set_xticks(ticks, [_plain(points[index]["commit"][:10]) for index in ticks], fontsize=8)
        axes.yaxis.set_major_formatter(lambda value, _, unit=points[0]["unit"]: _plain(readable_value(value, unit)))
        _finish(axes, name)
    _save(figure, path)
