"""Commands that answer common questions without SQL."""
