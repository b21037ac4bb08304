"""PyTorch profiler traces: where the time went, and what each kernel should have taken."""
