"""The web view that draws the graph."""
