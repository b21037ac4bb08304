"""A report as one page of HTML. Text from an upstream stays text."""

import base64
import hashlib
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from warehouse.core.database import literal
from warehouse.core.units import readable_age, readable_ns, readable_time, readable_value
from warehouse.core.version import __version__
from warehouse.core.wording import counted
from warehouse.kernels.gpus import UNSPOKEN
from warehouse.kernels.macros import LAUNCH_NS, PEAK_MARGIN
from warehouse.kernels.ties import DEFAULT_NOISE
from warehouse.report.charts import history_chart, record_chart
from warehouse.report.contents import Report
from warehouse.report.doubts import DOUBTS, doubt_of
from warehouse.report.filters import gpu_families, kind_of_operation
from warehouse.report.libraries import leaders
from warehouse.report.overview import most_contested, news, news_since
from warehouse.report.packing import packed
from warehouse.report.read import MOST_COHORTS

SCRIPTS = ("page.js", "charts.js", "overview.js", "boards.js", "libraries.js", "serving.js", "report.js")


def render(report: Report) -> str:
    style, (plotly, plotly_hash), script = _asset("report.css"), _plotly(), Markup("\n").join(map(_asset, SCRIPTS))
    # The second line of defence, after escaping: the browser fetches nothing, and runs only these two texts.
    # Plotly writes styles of its own.
    policy = (
        f"default-src 'none'; style-src 'unsafe-inline'; script-src {plotly_hash} {_allowed(script)}; "
        "base-uri 'none'; form-action 'none'"
    )
    licence = distribution("plotly").read_text("licenses/LICENSE.txt")
    page = _environment().get_template("report.html")
    return page.render(
        report=report, style=style, plotly=plotly, script=script, policy=policy, version=__version__, licence=licence
    )


@cache
def _plotly() -> tuple[str, str]:
    """Packed, and as the page's policy names it."""
    script = (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
    return packed(script), _allowed(script)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("warehouse.report", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        {each.__name__: each for each in (record_chart, history_chart, leaders, most_contested, news, news_since)},
        doubts=DOUBTS,
        anchor=_anchor,
        cohorts_at_once=MOST_COHORTS,
        default_noise=DEFAULT_NOISE,
        peak_margin=PEAK_MARGIN,
        launch_ns=LAUNCH_NS,
        unspoken=UNSPOKEN,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        age=readable_age,
        doubt=doubt_of,
        gpu_families=gpu_families,
        kind_of_operation=kind_of_operation,
        ns=readable_ns,
        time=readable_time,
        value=readable_value,
        day=_day,
        number="{:,}".format,
        counted=counted,
        percent=_percent,
        times=_times,
        sql=literal,
    )
    return environment


def _asset(name: str) -> Markup:
    return Markup((files("warehouse.report") / "page" / name).read_text(encoding="utf-8"))


def _allowed(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _anchor(*names: str) -> str:
    """An id that is the same in every report, so that a link to a board keeps working."""
    return "/".join(["boards", *(quote(name, safe="") for name in names)])


def _day(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d}" if moment else ""


def _percent(share: float) -> str:
    return f"{share:,.0%}" if share >= 0.1 else f"{share * 100:.2g}%" if share >= 1e-4 or not share else "<0.01%"


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"
