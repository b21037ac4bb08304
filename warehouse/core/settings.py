"""Settings: the environment first, then `kwh.toml`, then the defaults."""

import difflib
import os
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from cronsim import CronSim, CronSimError

from warehouse.core import limits
from warehouse.core.decoding import decode
from warehouse.errors import BadInputError, WarehouseError
from warehouse.home import Home


@dataclass(frozen=True)
class SourceSettings:
    address: str
    cron: str | None
    with_code: bool
    is_enabled: bool = True
    """If not, it has no cron either, and is fetched only where it is named."""
    gpus: tuple[str, ...] | None = None
    """Those to fetch, or empty for all. None if the source is not split by GPU."""


@dataclass(frozen=True)
class AlertSettings:
    urls: tuple[str, ...] = field(default=(), repr=False)
    """Secrets, which no message may quote."""
    boards: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()


@dataclass(frozen=True)
class Settings:
    sources: Mapping[str, SourceSettings]
    snapshot_cron: str | None = "0 6 * * *"
    snapshot_keep: int = 14
    snapshot_destination: str | None = None
    snapshot_include_private: bool = False
    snapshot_redistributable_only: bool = False
    memory_limit: str = "1200MB"
    model_timeout: float = 120.0
    model_space: str = "4GB"
    threads: int = min(os.cpu_count() or 1, 4)
    request_interval: float = 0.15
    request_timeout: float = 60.0
    retries: int = 5
    unknown_sources: tuple[str, ...] = ()
    """Those that the file has a table for and that are not installed."""
    task_retries: int = 3
    task_retry_seconds: float = 15.0
    task_timeout: float = 6 * 3600.0
    alerts: AlertSettings = AlertSettings()


def is_cron(value: Any) -> bool:
    if value is False or value == "off":
        return True
    try:
        return isinstance(value, str) and len(value.split()) == 5 and bool(next(CronSim(value, datetime.now(UTC))))
    except (CronSimError, StopIteration):
        return False


def is_price(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < 1e9


Rule = tuple[Callable[[Any], bool], str]
FLAG: Rule = (lambda value: isinstance(value, bool), "true or false")
TEXT: Rule = (lambda value: isinstance(value, str) and bool(value.strip()), "a text in quotes")
CRON: Rule = (is_cron, 'five cron fields such as "0 3 * * *", or false')
POSITIVE: Rule = (lambda value: type(value) is int and value > 0, "a whole number above 0")
SECONDS: Rule = (lambda value: type(value) in (int, float) and 0 <= value < 3600, "seconds, 0 or more")
TEXTS: Rule = (lambda value: isinstance(value, list) and all(map(TEXT[0], value)), 'a list such as ["one", "two"]')
GPUS: Rule = (lambda value: TEXTS[0](value) and bool(value), 'a list such as ["h200", "b200"]')
SIZE: Rule = (lambda value: bool(re.fullmatch(r"\d+(\.\d+)? ?[MGT]i?B", str(value))), 'a size such as "2GB"')
TIMEOUT: Rule = (lambda value: type(value) in (int, float) and 0 < value < 1e7, "seconds, above 0")
PRICE: Rule = (is_price, "dollars for one GPU for an hour, such as 3.6")
ALERT_URLS = "KWH_ALERTS_URLS"
TOO_DEEP = re.compile(rf"""(\.[ \t]*([\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*){{{limits.NESTING}}}""")
"""A dotted key, whose cost in tomllib grows with the square of its length."""

GENERAL: dict[str, Rule] = {
    "memory_limit": SIZE,
    "model_timeout": TIMEOUT,
    "model_space": SIZE,
    "threads": POSITIVE,
    "request_interval": SECONDS,
    "request_timeout": (lambda value: type(value) in (int, float) and 0 < value < 3600, "seconds, above 0"),
    "retries": (lambda value: type(value) is int and value >= 0, "a whole number, 0 or more"),
    "task_retries": (lambda value: type(value) is int and 0 <= value <= 10, "a whole number from 0 to 10"),
    "task_retry_seconds": SECONDS,
    "task_timeout": TIMEOUT,
}
ALERTS: dict[str, Rule] = {"urls": TEXTS, "boards": TEXTS, "projects": TEXTS}
SOURCE: dict[str, Rule] = {"url": TEXT, "cron": CRON, "with_code": FLAG, "enabled": FLAG}
SNAPSHOT: dict[str, Rule] = {
    "cron": CRON,
    "keep": POSITIVE,
    "destination": TEXT,
    "include_private": FLAG,
    "redistributable_only": FLAG,
}


def read_settings(home: Home, defaults: Mapping[str, SourceSettings], plug_ins: Collection[str] = ()) -> Settings:
    """`defaults` has an entry for each source. `plug_ins` are names that are no misspelling, although it lacks them."""
    file = _read(home)
    where = f"{home.settings_file}: "
    sources, snapshot = file.pop("sources", {}), file.pop("snapshot", {})
    alerts = _alerts(file.pop("alerts", {}), f"{where}alerts.")
    _prices(file.pop("prices", {}), f"{where}prices.")
    _check(file, {**GENERAL, "with_code": FLAG}, where, ("sources", "snapshot", "alerts", "prices"), defaults)
    _check(snapshot, SNAPSHOT, f"{where}snapshot.")
    if snapshot.get("include_private") and snapshot.get("redistributable_only"):
        raise WarehouseError(f"{where}snapshot.include_private and snapshot.redistributable_only exclude each other.")
    unknown = tuple(
        name
        for name in (sources if isinstance(sources, dict) else ())
        if name not in defaults and (name in plug_ins or not difflib.get_close_matches(name, defaults, 1, 0.8))
    )
    _check(
        sources,
        dict.fromkeys([*defaults, *unknown], (lambda value: isinstance(value, dict), "a table")),
        f"{where}sources.",
    )
    with_code = file.pop("with_code", False)
    by_source = {}
    for name, source in defaults.items():
        own = sources.get(name, {})
        _check(own, SOURCE if source.gpus is None else SOURCE | {"gpus": GPUS}, f"{where}sources.{name}.")
        address = os.environ.get(f"KWH_{name.upper()}_URL") or _from_home(home, own.get("url")) or source.address
        is_enabled = own.get("enabled", True)
        cron = _cron(own.get("cron", source.cron)) if is_enabled else None
        gpus = tuple(own["gpus"]) if "gpus" in own else source.gpus
        by_source[name] = SourceSettings(address, cron, own.get("with_code", with_code), is_enabled, gpus)
    snapshot["cron"] = _cron(snapshot.get("cron", Settings.snapshot_cron))
    snapshot["destination"] = _from_home(home, snapshot.get("destination"))
    return Settings(
        by_source,
        unknown_sources=unknown,
        alerts=alerts,
        **{**file, **_environment()},
        **{f"snapshot_{key}": snapshot[key] for key in snapshot},
    )


def read_prices(home: Home) -> dict[str, float]:
    """Dollars for one GPU for an hour, by its name."""
    return _prices(_read(home).get("prices", {}), f"{home.settings_file}: prices.")


def _prices(table: Any, where: str) -> dict[str, float]:
    _check(table, dict.fromkeys(table if isinstance(table, dict) else (), PRICE), where)
    return dict(table)


def _alerts(table: Any, where: str) -> AlertSettings:
    _check(table, ALERTS, where, is_secret=True)
    urls = os.environ.get(ALERT_URLS, "").split() or map(str.strip, table.get("urls", ()))
    return AlertSettings(tuple(dict.fromkeys(urls)), tuple(table.get("boards", ())), tuple(table.get("projects", ())))


def _read(home: Home) -> dict[str, Any]:
    if not home.settings_file.exists():
        return {}
    with home.settings_file.open("rb") as file:
        body = file.read(limits.SETTINGS_BYTES + 1)
    if len(body) > limits.SETTINGS_BYTES:
        raise WarehouseError(f"{home.settings_file} is larger than the limit of {limits.SETTINGS_BYTES // 1024} KiB.")
    try:
        text = decode(body)
        if TOO_DEEP.search(text):
            raise RecursionError
        return tomllib.loads(text)
    except RecursionError:
        raise WarehouseError(f"{home.settings_file} is nested deeper than any setting is.") from None
    except (ValueError, BadInputError) as error:
        raise WarehouseError(f"{home.settings_file} is not valid TOML: {error}") from None


def _check(
    table: Any,
    rules: Mapping[str, Rule],
    where: str,
    also_known: Collection[str] = (),
    sources: Collection[str] = (),
    is_secret: bool = False,
) -> None:
    def instead_of(value: Any) -> str:
        return "" if is_secret else f", not {value!r}"

    if not isinstance(table, dict):
        raise WarehouseError(f"{where.rstrip('.')} must be a table{instead_of(table)}.")
    for key, value in table.items():
        if key not in rules:
            known = [*rules, *also_known]
            close = [f"[sources.{key}]"] if key in sources else difflib.get_close_matches(key, known, 1)
            hint = f"Did you mean {close[0]}?" if close else f"Known here: {', '.join(known)}."
            raise WarehouseError(f"{where}{key} is not a setting. {hint}")
        is_valid, expected = rules[key]
        if not is_valid(value):
            raise WarehouseError(f"{where}{key} must be {expected}{instead_of(value)}.")


def _environment() -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, (is_valid, expected) in GENERAL.items():
        name = f"KWH_{key.upper()}"
        if text := os.environ.get(name):
            try:
                values[key] = type(getattr(Settings, key))(text)
            except ValueError:
                values[key] = None
            if not is_valid(values[key]):
                raise WarehouseError(f"{name} must be {expected}, not {text!r}.")
    return values


def _cron(value: str | bool | None) -> str | None:
    return value if isinstance(value, str) and value != "off" else None


def _from_home(home: Home, address: str | None) -> str | None:
    """A relative path in the file means the same whichever folder a command runs in."""
    if address is None or "://" in address:
        return address
    return str(home.path / os.path.expanduser(address))  # noqa: PTH111
