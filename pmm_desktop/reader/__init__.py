"""Prepare what the Reader pane, the Overview page and the Query panel show."""
