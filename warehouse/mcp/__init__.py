"""`kwh mcp`: the answers as tools for a coding agent."""
