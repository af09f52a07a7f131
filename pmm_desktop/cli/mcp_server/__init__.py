"""`pmm mcp`: what the agent's own search can't tell it, read-only."""
