"""Statements that a later one has overtaken."""
