"""A GitHub repository's files, pinned to one commit and checked against their ids."""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from warehouse.core import limits
from warehouse.errors import BadInputError
from warehouse.ingest.fetch.files import UpstreamFile
from warehouse.ingest.fetch.http import Http, RefusedError, ThrottledError, asked_pause, canonical, redacted
from warehouse.ingest.readers.text import members, parse_json

if TYPE_CHECKING:
    from requests import Response

GITHUB = "https://github.com"
OBJECT_ID = re.compile("[0-9a-f]{40}")
SYMBOLIC_LINK = "120000"
LIMIT_SECONDS = 60
"""How long GitHub asks clients to wait when a limit names no time."""


@dataclass(frozen=True)
class Host:
    api: str
    raw: str
    token: str | None = None

    @classmethod
    def at(cls, address: str) -> "Host":
        """github.com, or any other host with the paths of GitHub Enterprise. Only the first gets GITHUB_TOKEN."""
        if (canonical(address) or ())[:2] in (("github.com", None), ("www.github.com", None)):
            return cls("https://api.github.com", "https://raw.githubusercontent.com", os.environ.get("GITHUB_TOKEN"))
        base = urlsplit(address)._replace(query="", fragment="").geturl().rstrip("/")
        return cls(f"{base}/api/v3", f"{base}/raw")

    def files(self, http: Http, repository: str, branch: str) -> list[UpstreamFile]:
        """Two calls of the API, however many files there are. A file's etag is its blob id."""
        commit = self._get(http, f"{repository}/commits/{branch}").get("sha")
        if not OBJECT_ID.fullmatch(str(commit)):
            raise BadInputError(f"{redacted(self.api)} names no commit for {branch} of {repository}.")
        listing = self._get(http, f"{repository}/git/trees/{commit}?recursive=1")
        if listing.get("truncated") or not isinstance(listing.get("tree"), list):
            raise BadInputError(
                f"{redacted(self.api)} gave no whole list of the files of {repository}: it is truncated or missing. "
                "Clone it, and land the folder with --from and --mirror."
            )
        folder = f"{self.raw}/{repository}/{commit}"
        return [
            UpstreamFile(path, f"{folder}/{quote(path)}", entry.get("sha"), entry.get("size"), blob_id=entry.get("sha"))
            for entry in map(members, listing["tree"])
            if entry.get("type") == "blob" and entry.get("mode") != SYMBOLIC_LINK
            if ".." not in (path := str(entry.get("path"))).split("/")
        ]

    def raise_if_limited(self, response: "Response") -> None:
        """The same client may also ask the Hub, where a 403 is no rate limit."""
        asked = canonical((response.history or [response])[0].url) or ("", None, "")
        for host, port, path in filter(None, map(canonical, (self.api, self.raw))):
            if asked[:2] == (host, port) and asked[2].startswith(path):
                _raise_if_limited(response)

    def _get(self, http: Http, path: str) -> dict[str, Any]:
        headers = {"Accept": "application/vnd.github+json"}
        if self.token and self.token.strip():
            headers["Authorization"] = f"Bearer {self.token.strip()}"
        reply = http.get(f"{self.api}/repos/{path}", limits.REPLY_BYTES, headers)
        try:
            return dict(members(parse_json(reply.body)))
        except BadInputError:
            raise BadInputError(f"{reply.address} did not answer as GitHub's API does. Check the address.") from None


def _raise_if_limited(response: "Response") -> None:
    """A secondary limit is a 403 or 429, on the API or on raw files. Only the API says when a 403 is something else."""
    status, headers = response.status_code, response.headers
    is_hourly_limit = headers.get("X-RateLimit-Remaining") == "0" and "Retry-After" not in headers
    if status not in (403, 429) or is_hourly_limit:
        return
    message = f"{redacted(response.request.url or '')} answered HTTP {status}"
    said = re.match(rb'\s*\{\s*"message":\s*"([^"]*)', next(response.iter_content(1024), b""))
    if status == 403 and said and "Retry-After" not in headers and not re.search(rb"(?i)limit|abuse", said[1]):
        raise RefusedError(f"{message}: {said[1].decode(errors='replace')}", status)
    pause = asked_pause(message, status, headers)
    raise ThrottledError(f"{message}, which is how GitHub limits the rate of requests", status, pause, LIMIT_SECONDS)
