"""Prefect flows and schedules: thin wrappers around warehouse.pipeline."""

import os

# Here, because Prefect reads its settings when it is first imported, and child processes inherit them.
os.environ.update(
    DO_NOT_TRACK="1",
    HF_HUB_DISABLE_TELEMETRY="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS="false",
)
