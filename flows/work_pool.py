"""prefect.yaml, from the installed sources: python -m flows.work_pool > prefect.yaml"""

import json

from warehouse.core.settings import Settings
from warehouse.journal import SNAPSHOT
from warehouse.sources import SOURCES, source_names

HEAD = """\
# The flows on a Prefect work pool named kwh, whose workers have this package installed and KWH_HOME set to the
# same folder. See docs/schedules.md. `kwh serve` does not read this file.
# Generated from the installed sources: python -m flows.work_pool > prefect.yaml
name: kernel-warehouse

# Nothing to fetch: the entrypoints are modules of the installed package.
pull: []

definitions:
  pool: &pool
    name: kwh
    job_variables:
      env:
        DO_NOT_TRACK: "1"
        PREFECT_SERVER_ANALYTICS_ENABLED: "false"
  # Of the runs that a deployment missed, one starts and the rest are cancelled.
  one_at_a_time: &one_at_a_time
    limit: 1
    collision_strategy: CANCEL_NEW

deployments:"""


def prefect_yaml() -> str:
    deployments = [_deployment(name, "refresh", SOURCES[name].cron, [name]) for name in source_names(None)]
    return HEAD + "".join([*deployments, _deployment(SNAPSHOT, "snapshot", Settings.snapshot_cron, None)])


def _deployment(name: str, flow: str, cron: str | None, sources: list[str] | None) -> str:
    lines = [
        f"entrypoint: flows.{flow}.{flow}",
        *([f"parameters: {{sources: {json.dumps(sources)}}}"] if sources else []),
        f'schedules: [{{cron: "{cron}", timezone: UTC}}]',
        "concurrency_limit: *one_at_a_time",
        "work_pool: *pool",
    ]
    return f"\n  - name: {json.dumps(name)}\n" + "".join(f"    {line}\n" for line in lines)


if __name__ == "__main__":
    print(prefect_yaml(), end="")
