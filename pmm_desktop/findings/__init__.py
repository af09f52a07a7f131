"""Checks on a vault. Each is a function from what is known to findings."""
