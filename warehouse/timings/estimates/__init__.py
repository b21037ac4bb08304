"""Times for shapes that nobody measured. docs/estimates.md has the method."""
