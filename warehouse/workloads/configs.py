"""Getting a model's config.json from a file, a folder or the Hugging Face Hub."""

import os
import re
from pathlib import Path
from typing import Any

from warehouse.core import limits
from warehouse.errors import BadInputError, OutageError, first_line
from warehouse.ingest.readers.extent import check_lengths
from warehouse.ingest.readers.text import parse_json

HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def read_config(place: str | os.PathLike[str]) -> Any:
    path = Path(place).expanduser()
    if not path.exists() and HUB_ID.fullmatch(str(place)) and path.suffix != ".json":
        path = _from_hub(str(place))
    path = path / "config.json" if path.is_dir() else path
    if not path.exists():
        raise BadInputError("it does not exist. Give a config.json, or a Hub id such as Qwen/Qwen3-32B.")
    with path.open("rb") as file:
        body = file.read(limits.CONFIG_BYTES + 1)
    if len(body) > limits.CONFIG_BYTES:
        raise BadInputError(f"it is larger than a config's limit of {limits.in_mib(limits.CONFIG_BYTES)}.")
    config = parse_json(body)
    check_lengths([config])
    return config


def _from_hub(model: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # Read when the library is imported.
    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(model, "config.json", endpoint=os.environ.get("HF_ENDPOINT")))
    except errors.LocalEntryNotFoundError as error:
        raise OutageError(f"{model}: the Hub did not answer ({first_line(error.__cause__ or error)}).") from None
    except (errors.HfHubHTTPError, errors.HFValidationError) as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403):
            raise BadInputError(
                "it is gated or private on the Hub, or misspelt. Accept its terms there and set HF_TOKEN, "
                "or give the path of its config.json."
            ) from None
        raise BadInputError(f"it is no file, and the Hub gave no config.json for it ({first_line(error)}).") from None
