"""Facts about kernels, each stated once: families, dtypes, GPUs, the least time for some work, and ties."""
