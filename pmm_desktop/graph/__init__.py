"""The memory graph: its nodes and edges over a vault's history, its scopes, and its exports."""
