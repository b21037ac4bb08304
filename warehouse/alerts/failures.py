"""Steps that began to fail, or stopped failing."""

from collections.abc import Sequence

from warehouse import journal
from warehouse.alerts.memory import Message
from warehouse.core.settings import Settings
from warehouse.home import Home
from warehouse.journal import Outcome


def news(home: Home, settings: Settings, outcomes: Sequence[Outcome], failing: dict[str, list[str]]) -> list[Message]:
    """Brings `failing` up to date. This run's outcomes count even if the journal could not be written."""
    steps = [*(name for name, own in settings.sources.items() if own.is_enabled), journal.BUILD]
    if settings.snapshot_cron:
        steps.append(journal.SNAPSHOT)
    history = [entry for step in steps for entry in journal.outcomes(home, step)]
    history += [outcome for outcome in outcomes if outcome not in history]
    latest = {entry.source: entry for entry in history if entry.is_configured and entry.state != "skipped"}
    messages = []
    for step, last in latest.items():
        name = f"the {step}" if step in (journal.BUILD, journal.SNAPSHOT) else step
        ways = list(last.failed_sources) or [last.state]
        if last.ok and step in failing:
            del failing[step]
            messages.append(Message("success", f"{name} has recovered", [f"{step}: {last.message}"]))
        elif not last.ok and not set(ways) <= set(failing.get(step, [])):
            failing[step] = sorted({*failing.get(step, []), *ways})
            state = "held" if last.state == "held" else "failing"
            messages.append(Message("failure", f"{name} is {state}", [f"{step}: {last.message}"]))
    return messages
