"""Prefect flows and schedules: thin wrappers around warehouse.pipeline."""
