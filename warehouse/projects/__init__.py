"""A user's own results: adding them, noting things of them, and following them from commit to commit."""
