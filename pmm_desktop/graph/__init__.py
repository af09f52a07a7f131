"""The memory graph, its scopes, and what of it was present when."""
