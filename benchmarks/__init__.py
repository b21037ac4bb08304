"""Whole `kwh` processes on made-up data of real size. Run `python -m benchmarks`; see docs/performance.md."""
