"""The Home screen, which shows a card for each vault that is not hidden or empty, and searches those vaults."""
