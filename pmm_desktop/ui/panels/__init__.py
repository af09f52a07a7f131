"""The docks around the graph."""
