"""`kwh alerts`."""

from typing import Annotated

import typer

from warehouse.cli.output import say
from warehouse.cli.root import LOADING, command, home_of
from warehouse.core.escaping import printable
from warehouse.errors import WarehouseError


@command(LOADING, "kwh alerts", "kwh alerts --test")
def alerts(
    context: typer.Context,
    test: Annotated[
        bool, typer.Option("--test", help="Send a trial message to each URL. Exits 1 if one fails.")
    ] = False,
) -> None:
    """Show what is watched and which messages wait, or send a trial message."""
    from warehouse.alerts.delivery import label, send
    from warehouse.alerts.memory import Memory, Message
    from warehouse.core.settings import ALERT_URLS
    from warehouse.sources.registry import load_settings

    home = home_of(context)
    settings = load_settings(home).alerts
    if not settings.urls:
        raise WarehouseError(f"No alert has anywhere to go. Set {ALERT_URLS}, or alerts.urls in {home.settings_file}.")
    watched = [
        f"Boards watched: {', '.join(settings.boards) or 'none'}.",
        f"Projects watched: {', '.join(settings.projects) or 'none'}.",
    ]
    if not test:
        waiting = [f"Waiting since {message.noticed_at}: {message.title}." for message in Memory.read(home).waiting]
        targets = f"Sent to: {', '.join(label(settings.urls, url) for url in settings.urls)}."
        print(*map(printable, [targets, *watched, *(waiting or ["No message is waiting."])]), sep="\n")
        return
    all_sent = True
    for url in settings.urls:
        try:
            send(url, Message("info", "a trial message", ["Alerts reach you here.", *watched]))
            print(f"{label(settings.urls, url)}: sent.")
        except WarehouseError as error:
            say(f"{label(settings.urls, url)} {error}.")
            all_sent = False
    if not all_sent:
        raise typer.Exit(1)
