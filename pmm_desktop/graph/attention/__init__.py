"""The attention map: a graph of which files the agent's sessions use together, grouped by category and project."""
