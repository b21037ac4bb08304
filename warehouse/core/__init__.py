"""What every layer uses: the disk, DuckDB, settings, limits, units and the vocabulary."""
