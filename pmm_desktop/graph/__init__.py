"""The memory graph: its nodes and edges over a vault's history, its filtered views (scopes), and its exports."""
