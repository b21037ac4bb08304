"""Telling people what happened. Each run compares the present with what was last told, so a restart loses nothing."""

from collections.abc import Callable, Sequence

from warehouse.alerts import boards, failures, projects
from warehouse.alerts.delivery import deliver
from warehouse.alerts.memory import Memory, Message
from warehouse.build.older import open_database
from warehouse.core.settings import AlertSettings
from warehouse.core.stopping import reraise_stop
from warehouse.errors import explained
from warehouse.home import Home
from warehouse.journal import Outcome
from warehouse.sources.registry import load_settings

Note = Callable[[str], None]


def send_alerts(home: Home, outcomes: Sequence[Outcome], note: Note) -> None:
    """Send what is new, and what could not be delivered before. A fault here is noted, and fails nothing."""
    try:
        settings = load_settings(home)
        if not settings.alerts.urls:
            return
        with home.lock("alerts", lambda _: None):
            memory = Memory.read(home)
            memory.queue(failures.news(home, settings, outcomes, memory.failing))
            _queue_results(home, settings.alerts, memory, note)
            memory.save(home, note)
            for problem in deliver(settings.alerts.urls, memory, lambda: memory.save(home, note)):
                note(f"alerts: {problem}")
    except Exception as error:
        reraise_stop(error)
        note(f"alerts: {explained(error)}")


def _queue_results(home: Home, watched: AlertSettings, memory: Memory, note: Note) -> None:
    if not home.database.exists():
        return
    looks = [(boards.news, name, memory.boards) for name in watched.boards]
    looks += [(projects.news, name, memory.projects) for name in watched.projects]
    for news, name, seen in looks:
        try:
            with open_database(home) as connection:
                messages: list[Message] = news(connection, name, seen)
            memory.queue(messages)
        except Exception as error:
            reraise_stop(error)
            note(f"alerts: {explained(error)}")
