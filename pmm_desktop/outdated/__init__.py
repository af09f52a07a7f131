"""Statements that a later one has overtaken. The window imports `judge`, so nothing is imported here."""
