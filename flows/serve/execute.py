"""One scheduled flow run, in a process of its own so that its memory is given back when it ends."""

import sys
from uuid import UUID

from flows.serve.processes import die_with_parent
from warehouse.journal import SNAPSHOT


def execute(job: str, run_id: UUID) -> None:
    from prefect import get_client
    from prefect.flow_engine import run_flow

    from flows.refresh import refresh
    from flows.snapshot import snapshot

    with get_client(sync_client=True) as client:
        run = client.read_flow_run(run_id)
    run_flow(snapshot if job == SNAPSHOT else refresh, flow_run=run, return_type="state")


if __name__ == "__main__":
    die_with_parent()
    execute(sys.argv[1], UUID(sys.argv[2]))
