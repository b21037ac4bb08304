"""A Hugging Face dataset's files, pinned to one revision."""

import os

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when the library is imported

import httpx2
from huggingface_hub import HfApi, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.hf_api import DatasetInfo
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from warehouse.errors import BadInputError, WarehouseError
from warehouse.fetch.files import UpstreamFile
from warehouse.fetch.http import USER_AGENT, Http, TransientError, raise_for_status, redacted


def hub_files(http: Http, repository: str) -> list[UpstreamFile]:
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    address = redacted(f"{endpoint}/api/datasets/{repository}")

    def describe() -> DatasetInfo:
        try:
            api = HfApi(endpoint, user_agent=USER_AGENT)
            return api.dataset_info(repository, files_metadata=True, timeout=http.timeout)
        except HfHubHTTPError as error:
            raise_for_status(address, error.response.status_code, error.response.headers)
            raise WarehouseError(f"{address} answered HTTP {error.response.status_code}.") from None
        except OfflineModeIsEnabled:
            raise WarehouseError("HF_HUB_OFFLINE is set, so the Hub was not asked. Unset it or use --from.") from None
        except httpx2.HTTPError:
            raise TransientError(f"{address} cannot be reached") from None
        except (ValueError, KeyError, TypeError, RecursionError):
            raise BadInputError(f"{address} did not answer with a dataset's description.") from None

    info = http.retrying(describe)
    if not info.sha:
        raise BadInputError(f"{address} names no revision.")
    headers = build_hf_headers(user_agent=USER_AGENT)
    return [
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
