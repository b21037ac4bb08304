"""Whole servers: their measured runs, what those say of an estimate, and the search for the best."""
