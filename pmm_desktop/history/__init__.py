"""Revisions and changes, from git and from the app's own snapshots."""
