"""The panels beside the graph, and the lists and texts that all places are made of."""
