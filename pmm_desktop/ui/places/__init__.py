"""The places that the sidebar and the tabs lead to, other than the graph."""
