"""The MCP server of `pmm mcp`. It writes no note."""
