"""From an upstream to raw: fetching, reading files, and landing loads."""
