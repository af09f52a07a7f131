"""The panels that are docked around the graph."""
