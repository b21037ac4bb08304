"""Sending messages through Apprise, without showing a URL or letting an upstream's text become markup."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from warehouse.alerts.memory import Memory, Message
from warehouse.core.escaping import printable
from warehouse.core.wording import cut
from warehouse.errors import WarehouseError

SEND_SECONDS = 30
LONGEST_LINE, LONGEST_BODY = 500, 1800
"""Discord takes 2,000 characters."""
TRIES_IN_ORDER = 3
# Each service has its own escapes and shows the others', so look-alikes stand in for what could be markup.
LOOK_ALIKES = str.maketrans({"<": "\u2039", ">": "\u203a", "`": "'", "*": "\u2217", "~": "\u223c", "|": "\u2223"})
LOW_LINE, JOINT = "\uff3f", "\u200b"


def as_text(line: str) -> str:
    """No mention, link or formatting in any chat service."""
    line = printable(line).translate(LOOK_ALIKES)
    line = re.sub(r"(?<![^\W_])_|_(?![^\W_])", LOW_LINE, line)
    line = re.sub(r"@|\](?=[(\[:])|:(?=//)|&(?=#?\w+;)|(?i:www)(?=\.)", rf"\g<0>{JOINT}", line)
    return cut(re.sub(r"^(?=\s*-?#)", JOINT, line), LONGEST_LINE)


def send(url: str, message: Message) -> None:
    """An error says why, in words that follow the URL's label."""
    lines = list(message.lines)
    if message.failed_tries:
        lines.append(f"This was first noticed at {message.noticed_at}.")
    with _silenced("apprise", "urllib3"):
        import apprise

        target = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False, app_id="kwh"))
        try:
            is_known = target.add(url)
            is_sent = is_known and target.notify(
                cut("\n".join(map(as_text, lines)), LONGEST_BODY),
                as_text(f"kwh: {message.title}"),
                message.kind,
                body_format=apprise.NotifyFormat.TEXT,
                timeout=SEND_SECONDS,
            )
        except Exception as error:  # Its text may quote the URL.
            raise WarehouseError(f"could not be used ({type(error).__name__})") from None
    if not is_sent:
        raise WarehouseError(
            "cannot be reached, or refused the message" if is_known else "is not one that Apprise knows"
        )


def label(urls: Sequence[str], url: str) -> str:
    """Its place in the list and its service: even a host can be a token."""
    service = re.match(r"([a-z0-9]{1,16})://", url)
    return f"URL {urls.index(url) + 1}{f' ({service[1]})' if service else ''}"


def deliver(urls: Sequence[str], memory: Memory, save: Callable[[], None]) -> list[str]:
    """Send each waiting message to each URL that has not had it, oldest first. Returns what went wrong."""
    problems, marks = [], {memory.mark_of(url): url for url in urls}
    for mark, url in marks.items():
        faults = []
        for message in [message for message in memory.waiting if mark not in message.delivered_to]:
            try:
                send(url, message)
                message.delivered_to.append(mark)
            except WarehouseError as error:
                message.failed_tries += 1
                faults.append(str(error))
            save()
            # Order matters, but one message that a service never takes must not hold back the rest for ever.
            if mark not in message.delivered_to and (message.failed_tries <= TRIES_IN_ORDER or faults[1:]):
                break
        if faults:
            problems.append(f"{label(urls, url)} {faults[0]}. The next run tries again.")
    if any(marks.keys() <= set(message.delivered_to) for message in memory.waiting):
        memory.waiting = [message for message in memory.waiting if not marks.keys() <= set(message.delivered_to)]
        save()
    return problems


@contextmanager
def _silenced(*names: str) -> Iterator[None]:
    """These libraries log the address that they failed to reach."""
    loggers = [(logging.getLogger(name), logging.getLogger(name).level) for name in names]
    for logger, _ in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in loggers:
            logger.setLevel(level)
