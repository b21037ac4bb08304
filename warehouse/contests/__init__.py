"""The contests: their standings, runs and changes, and where a local run would stand."""
