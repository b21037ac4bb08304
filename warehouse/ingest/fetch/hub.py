"""A Hugging Face dataset's files, pinned to one revision."""

import json
import os
from dataclasses import dataclass
from typing import Any

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when the library is imported

import yaml
from huggingface_hub import DatasetCard, hf_hub_url, is_offline_mode
from huggingface_hub.hf_api import DatasetInfo
from huggingface_hub.utils import build_hf_headers, validate_repo_id  # type: ignore[attr-defined]

from warehouse.core import limits
from warehouse.errors import BadInputError, WarehouseError, first_line
from warehouse.ingest.fetch.files import UpstreamFile
from warehouse.ingest.fetch.http import USER_AGENT, Http, redacted

CARD = "README.md"


@dataclass(frozen=True)
class Dataset:
    files: list[UpstreamFile]
    card_data: Any
    """The header of its card, if the Hub has sent it."""

    def licences(self, http: Http) -> list[str]:
        """Those that its card declares."""
        data = self.card_data
        if data is None and (card := next((file for file in self.files if file.name == CARD), None)):
            try:
                data = DatasetCard(card.content(http).body.decode("utf-8-sig"), ignore_metadata_errors=True).data
            except (yaml.YAMLError, ValueError, TypeError) as error:
                raise BadInputError(f"{redacted(card.address)} is no dataset card ({first_line(error)}).") from None
        declared = getattr(data, "license", None) or []
        return list(map(str, declared if isinstance(declared, list) else [declared]))


def hub_dataset(http: Http, repository: str) -> Dataset:
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    url = f"{endpoint}/api/datasets/{repository}"
    address, headers = redacted(url), build_hf_headers(user_agent=USER_AGENT)
    if is_offline_mode():
        raise WarehouseError("HF_HUB_OFFLINE is set, so the Hub was not asked. Unset it or use --from.")
    try:
        validate_repo_id(repository)
    except ValueError:
        raise BadInputError("The address must name a dataset, as hf://datasets/OWNER/NAME.") from None
    # Not HfApi.dataset_info, whose client has no deadline and no limit on size.
    reply = http.get(f"{url}?blobs=True", limits.REPLY_BYTES, headers)
    try:
        info = DatasetInfo(**json.loads(reply.body))  # type: ignore[no-untyped-call]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise BadInputError(f"{address} did not answer with a dataset's description.") from None
    if not info.sha:
        raise BadInputError(f"{address} names no revision.")
    files = [
        UpstreamFile(
            name=file.rfilename,
            address=hf_hub_url(repository, file.rfilename, repo_type="dataset", revision=info.sha, endpoint=endpoint),
            etag=file.lfs.sha256 if file.lfs else file.blob_id or info.sha,
            size=file.size,
            sha256=file.lfs.sha256 if file.lfs else None,
            headers=headers,
        )
        for file in sorted(info.siblings or [], key=lambda file: file.rfilename)
        if ".." not in file.rfilename.split("/")
    ]
    return Dataset(files, info.card_data)
