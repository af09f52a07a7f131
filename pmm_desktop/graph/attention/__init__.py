"""The attention map: which files the agent's sessions use together, grouped into pockets and projects."""
