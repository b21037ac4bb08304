"""The one HTTP client: time-outs, pacing, size limits and retries.

Its libraries are imported on use, since every build loads the sources and few of them fetch.
"""

from __future__ import annotations

import posixpath
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import IO, TYPE_CHECKING, TypeVar
from urllib.parse import unquote, urlsplit, urlunsplit

from warehouse.core import limits
from warehouse.core.version import __version__
from warehouse.errors import BadInputError, OutageError, WarehouseError

if TYPE_CHECKING:
    import requests

    from warehouse.ingest.fetch.deadline import Deadline

T = TypeVar("T")
USER_AGENT = f"kernel-warehouse/{__version__}"
RATE_LIMIT_MARGIN = 1  # Its `t` is in whole seconds, and may be rounded down.
PAUSE_WORTH_A_NOTE = 5


class TransientError(OutageError):
    """A failure that another try may not meet."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class ThrottledError(TransientError):
    """A rate limit that says to wait. Each further one doubles the pause, unless the upstream names it."""

    def __init__(self, message: str, status: int, retry_after: float, least_pause: float) -> None:
        super().__init__(message, retry_after)
        self.status, self.least_pause = status, least_pause


class RefusedError(WarehouseError):
    """A status that another try would not change."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class RateLimitError(RefusedError):
    """The upstream wants a longer pause than a run can wait."""


@dataclass(frozen=True)
class Document:
    """A reply or a small file, as it came."""

    address: str
    body: bytes
    status: int | None = None
    etag: str | None = None


def is_url(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


def redacted(address: str) -> str:
    """An address that is safe to store or print: no user, no password, and no query, where tokens travel."""
    if "://" not in address:
        return address
    parts = urlsplit(address)
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))


def canonical(url: str) -> tuple[str, int | None, str] | None:
    """Host, port and path, the same for all spellings that a server may take for one address. None if it is no URL."""
    import requests

    try:
        parts = urlsplit(requests.Request("GET", url.strip()).prepare().url or "")
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    if not host or parts.scheme not in ("http", "https"):
        return None
    path = posixpath.normpath("/" + unquote(parts.path).replace("\\", "/").lstrip("/"))
    return unquote(host).lower().rstrip("."), None if port in (80, 443) else port, path.lower()


def raise_for_status(address: str, status: int, headers: Mapping[str, str]) -> None:
    message = f"{redacted(address)} answered HTTP {status}"
    if status in (403, 429) and headers.get("X-RateLimit-Remaining") == "0":
        until = headers.get("X-RateLimit-Reset", "")
        when = (
            f"after {datetime.fromtimestamp(int(until), UTC):%H:%M} UTC" if re.fullmatch(r"\d{10}", until) else "later"
        )
        raise RateLimitError(f"{message}: its rate limit is used up. Try again {when}, or set GITHUB_TOKEN.", status)
    if status in (408, 429) or status >= 500:
        quotas = _quotas(headers) if status == 429 else []
        reset = max([seconds for left, seconds in quotas if not left] or [seconds for _, seconds in quotas] or [0])
        wait = asked_pause(message, status, headers, reset)
        raise TransientError(message, max(wait, reset + RATE_LIMIT_MARGIN) if quotas else wait)
    if status >= 400:
        raise RefusedError(f"{message}.", status)


def asked_pause(message: str, status: int, headers: Mapping[str, str], at_least: float = 0) -> float:
    """The seconds in Retry-After. Raises if they are more than a run can wait."""
    wait = max(_seconds(headers.get("Retry-After", "")), at_least)
    if wait > limits.RETRY_AFTER_SECONDS:
        raise RateLimitError(f"{message} and asks for a pause of {wait:,.0f} s. Try again later.", status)
    return wait


def _quotas(headers: Mapping[str, str]) -> list[tuple[float, float]]:
    """Requests left and seconds until there are more, for each quota in a header like `RateLimit: "api";r=0;t=55`."""
    items = (dict(re.findall(r"\b([rt])\s*=\s*(\d+)", item)) for item in headers.get("RateLimit", "").split(","))
    return [(float(item.get("r", 0)), float(item["t"])) for item in items if "t" in item]


def _seconds(retry_after: str) -> float:
    if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip()):
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return 0
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()


class Http:
    def __init__(
        self, interval: float, timeout: float, retries: int, on_wait: Callable[[str], None] = lambda message: None
    ) -> None:
        """`on_wait` is told of a long pause that an upstream asks for."""
        import requests

        from warehouse.ingest.fetch.deadline import DeadlineAdapter

        self.interval, self.timeout, self.retries, self.on_wait = interval, timeout, retries, on_wait
        # Requests drops the Authorization header when a redirect leaves the host.
        self.session = requests.Session()
        self.session.headers["User-Agent"] = USER_AGENT
        for scheme in ("http://", "https://"):
            self.session.mount(scheme, DeadlineAdapter())
        self._next_request = 0.0
        self._quota_returns: dict[str, float] = {}
        self.raise_if_limited: Callable[[requests.Response], None] = lambda response: None
        """For an upstream that signals its rate limit in a way of its own."""

    def retrying(self, attempt: Callable[[], T]) -> T:
        import tenacity

        back_off = tenacity.wait_exponential(multiplier=0.25, max=30) + tenacity.wait_random(0, 0.1)

        def wait(state: tenacity.RetryCallState) -> float:
            error = state.outcome.exception() if state.outcome else None
            if isinstance(error, ThrottledError) and not error.retry_after:
                return float(min(error.least_pause * 2 ** (state.attempt_number - 1), limits.RETRY_AFTER_SECONDS))
            return max(back_off(state), error.retry_after if isinstance(error, TransientError) else 0)

        def announce(state: tenacity.RetryCallState) -> None:
            self._announce(str(state.outcome and state.outcome.exception()), state.upcoming_sleep)

        policy = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=tenacity.stop_after_attempt(self.retries + 1),
            wait=wait,
            before_sleep=announce,
            reraise=True,
        )
        try:
            return policy(attempt)
        except TransientError as error:
            tries = f"{self.retries + 1} tries" if self.retries else "one try"
            if isinstance(error, ThrottledError):
                raise RateLimitError(f"{error} ({tries}). Try again later.", error.status) from None
            raise OutageError(f"{error} ({tries}). Check the address, or try again later.") from None

    def api(self, base: str, path: str, query: str = "") -> Document:
        """One paced API call."""
        parts = urlsplit(base)
        url = parts._replace(path=parts.path.rstrip("/") + path, query="&".join(filter(None, [parts.query, query])))
        time.sleep(max(0, self._next_request - time.monotonic()))
        try:
            reply = self.get(url.geturl(), limits.REPLY_BYTES)
        finally:
            self._next_request = time.monotonic() + self.interval
        return Document(reply.address + (f"?{query}" if query else ""), reply.body, reply.status)

    def get(self, url: str, limit: int, headers: Mapping[str, str] | None = None) -> Document:
        too_large = BadInputError(f"{redacted(url)} is larger than the limit of {limits.in_mib(limit)}.")

        def read(response: requests.Response, deadline: Deadline) -> Document:
            declared = response.headers.get("Content-Length", "")
            if declared.isdecimal() and int(declared) > limit:
                raise too_large
            body = bytearray()
            for chunk in response.iter_content(1 << 16):
                body += chunk
                if len(body) > limit:
                    raise too_large
            return Document(redacted(url), bytes(body), response.status_code, response.headers.get("ETag"))

        return self.retrying(lambda: self._request(url, headers or {}, read))

    def copy_range(
        self, url: str, headers: Mapping[str, str], span: range, target: IO[bytes], advance: Callable[[int], None]
    ) -> str:
        """Copy bytes to the same offsets in `target`, resuming after a break. Returns the address after redirects."""
        target.seek(span.start)

        def read(response: requests.Response, deadline: Deadline) -> str:
            if not response.headers.get("Content-Range", "").startswith(f"bytes {target.tell()}-"):
                raise BadInputError(f"{redacted(url)} does not serve byte ranges. Download it and use --from.")
            renewed_at = target.tell()
            for chunk in response.iter_content(1 << 16):
                advance(target.write(chunk[: span.stop - target.tell()]))
                if target.tell() == span.stop:
                    return response.url
                if target.tell() - renewed_at >= limits.RANGE_STEP_BYTES:
                    renewed_at = target.tell()
                    deadline.renew()
            raise TransientError(f"{redacted(url)} broke off")

        def attempt() -> str:
            wanted = {"Range": f"bytes={target.tell()}-{span.stop - 1}", "Accept-Encoding": "identity"}
            return self._request(url, {**headers, **wanted}, read)

        return self.retrying(attempt)

    def _request(self, url: str, headers: Mapping[str, str], read: Callable[[requests.Response, Deadline], T]) -> T:
        import requests

        from warehouse.ingest.fetch.deadline import OverdueError, reply_deadline

        # The library's messages quote the whole address, token and all, so they are not passed on.
        name = redacted(url)
        self._wait_for_quota(url)
        try:
            with (
                reply_deadline() as deadline,
                self.session.get(url, headers=headers, timeout=self.timeout, stream=True) as response,
            ):
                self._note_quotas(response)
                self.raise_if_limited(response)
                raise_for_status(url, response.status_code, response.headers)
                return read(response, deadline)
        except OverdueError:
            raise OutageError(f"{name} took over {limits.REPLY_SECONDS} s to send one reply.") from None
        except requests.exceptions.SSLError:
            raise TransientError(f"{name} failed the TLS check") from None
        except requests.Timeout:
            raise TransientError(f"{name} did not answer within {self.timeout:g} s") from None
        except requests.ConnectionError:
            raise TransientError(f"{name} cannot be reached") from None
        except (requests.exceptions.ChunkedEncodingError, requests.exceptions.ContentDecodingError):
            raise TransientError(f"{name} broke off") from None
        except requests.RequestException as error:
            raise WarehouseError(f"{name} cannot be fetched ({type(error).__name__}). Check the address.") from None

    def _note_quotas(self, response: requests.Response) -> None:
        # The Hub states its limit on the redirect, and not on the file that another host then sends.
        for reply in (*response.history, response):
            reset = max((seconds for left, seconds in _quotas(reply.headers) if not left), default=None)
            if reset is not None and reset <= limits.RETRY_AFTER_SECONDS:
                self._quota_returns[_host(reply.url)] = time.monotonic() + reset + RATE_LIMIT_MARGIN

    def _wait_for_quota(self, url: str) -> None:
        if self._quota_returns and (pause := self._quota_returns.get(_host(url), 0) - time.monotonic()) > 0:
            self._announce(f"{_host(url)} allows no more requests for now", pause)
            time.sleep(pause)

    def _announce(self, cause: str, pause: float) -> None:
        if pause >= PAUSE_WORTH_A_NOTE:
            self.on_wait(f"{cause}; waiting {pause:,.0f} s.")


def _host(url: str) -> str:
    return urlsplit(redacted(url)).netloc.lower()
