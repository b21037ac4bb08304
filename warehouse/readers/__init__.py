"""Turning bytes into records. Ingest uses these to check a file, and the build to read it from raw."""
