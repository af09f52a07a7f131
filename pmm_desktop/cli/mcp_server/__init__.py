"""The read-only MCP server of `pmm mcp`."""
