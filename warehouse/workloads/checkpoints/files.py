"""Getting a checkpoint's configs: from a file, a folder, the landed models or the Hugging Face Hub."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from warehouse.core import limits
from warehouse.core.database import Connection, column, literal
from warehouse.core.wording import suggestion
from warehouse.errors import BadInputError, OutageError, first_line, naming
from warehouse.ingest.readers.extent import check_lengths
from warehouse.ingest.readers.text import members, parse_json

Named = str | os.PathLike[str] | dict[str, Any]
"""A config.json's path or folder, the name of a landed model, a Hub id, or the config itself."""
HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
CONFIG, SIDE_FILE = "config.json", "hf_quant_config.json"


class Checkpoint(NamedTuple):
    config: Any
    side_file: Any = None

    @property
    def quantisation(self) -> Any:
        """What its side file says, which counts where the config says nothing."""
        if self.side_file is not None and not isinstance(self.side_file, dict):
            raise BadInputError(f"its {SIDE_FILE} is no JSON object.")
        return members(self.side_file).get("quantization", self.side_file)


def checkpoint_of(connection: Connection, named: Named) -> Checkpoint:
    if isinstance(named, dict):
        return Checkpoint(named)
    path, name = Path(named).expanduser(), str(named).strip()
    if os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        path = path / CONFIG if path.is_dir() else path
        side = path.with_name(path.name.removesuffix(CONFIG) + SIDE_FILE)
        return _read(path, side if path.name.endswith(CONFIG) and side.exists() else None)
    if landed := _landed(connection, name):
        return landed
    if HUB_ID.fullmatch(name) and path.suffix != ".json":
        return _from_hub(name)
    hint = suggestion(name, column(connection, "select model from dim_models"), "`kwh list models` has the names.")
    raise BadInputError(f"it does not exist. Give a config.json, a landed model or a Hub id. {hint}")


def _landed(connection: Connection, name: str) -> Checkpoint | None:
    """By its Hub id, or by the part after the slash."""
    wanted = f"{literal(name.lower())} in (lower(model), lower(split_part(model, '/', 2)))"
    found = connection.execute(f"select model, config, hf_quant_config from dim_models where {wanted}").fetchall()
    if found[1:]:
        raise BadInputError(f"it may be {' or '.join(sorted(model for model, _, _ in found))}. Name one.")
    return next((Checkpoint(json.loads(config), json.loads(side or "null")) for _, config, side in found), None)


def _read(config: Path, side: Path | None) -> Checkpoint:
    if not config.exists():
        raise BadInputError(f"it has no {CONFIG}.")
    content = _json_in(config)
    if side is None or _is_quantised(content):
        return Checkpoint(content)
    with naming(side.name):
        return Checkpoint(content, _json_in(side))


def _is_quantised(config: Any) -> bool:
    return any(members(part).get("quantization_config") for part in (config, members(config).get("text_config")))


def _json_in(path: Path) -> Any:
    with path.open("rb") as file:
        body = file.read(limits.CONFIG_BYTES + 1)
    if len(body) > limits.CONFIG_BYTES:
        raise BadInputError(f"it is larger than a config's limit of {limits.in_mib(limits.CONFIG_BYTES)}.")
    content = parse_json(body)
    check_lengths([content])
    return content


def _from_hub(model: str) -> Checkpoint:
    config = _downloaded(model, CONFIG)
    assert config
    return _read(config, None if _is_quantised(_json_in(config)) else _downloaded(model, SIDE_FILE))


def _downloaded(model: str, name: str) -> Path | None:
    """None for a side file that the repository does not have."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # Read when the library is imported.
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(model, name, endpoint=os.environ.get("HF_ENDPOINT")))
    except (errors.LocalEntryNotFoundError, errors.HfHubHTTPError, errors.HFValidationError) as error:
        cause = error.__cause__ if isinstance(error, errors.LocalEntryNotFoundError) else error
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if name == SIDE_FILE and status in (401, 403, 404):
            return None
        if isinstance(error, errors.LocalEntryNotFoundError):
            raise OutageError(f"{model}: the Hub did not answer for {name} ({first_line(cause or error)}).") from None
        if status in (401, 403):
            raise BadInputError(
                "it is gated or private on the Hub, or misspelt. Accept its terms there and set HF_TOKEN, "
                "or give the path of its config.json."
            ) from None
        raise BadInputError(f"it is no file, and the Hub gave no {name} for it ({first_line(error)}).") from None
