"""`kwh mcp`."""

import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from warehouse.cli.root import SHARING, command, home_of
from warehouse.errors import WarehouseError


@command(SHARING, "kwh --home /srv/kwh mcp")
def mcp(
    context: typer.Context,
    include_private: Annotated[
        bool, typer.Option("--include-private", help="Let the agent see your own and other private rows.")
    ] = False,
) -> None:
    """Serve the answers to a coding agent, over MCP on standard input and output."""
    if not find_spec("mcp"):
        raise WarehouseError('kwh mcp needs the extra "mcp". In the project\'s folder, run: pip install ".[mcp]"')
    from warehouse.mcp.access import Access
    from warehouse.mcp.server import serve

    with tempfile.TemporaryDirectory(prefix="kwh-mcp-", ignore_cleanup_errors=True) as work:
        serve(Access(home_of(context), Path(work), include_private))
