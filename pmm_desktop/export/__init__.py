"""The graph in forms that other programs open."""
