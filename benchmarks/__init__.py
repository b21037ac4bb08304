"""Whole `kwh` processes on made-up data of real size. Run `python -m benchmarks`; docs/performance.md has the method."""
