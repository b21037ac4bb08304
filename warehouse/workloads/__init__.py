"""A model or a trace as a list of kernels, priced by the estimates. docs/models.md has the method."""
