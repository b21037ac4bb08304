"""Turning bytes into records. Ingest uses these to check a file, and the build to read it from raw."""

PLACE, PROBLEM = "#place", "#problem"
"""The columns that a parsed table has besides its own: where each row stands, and why it cannot be trusted."""
