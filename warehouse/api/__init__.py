"""One function for each question. The command line, Python and MCP present its `Answer`, and decide nothing."""
