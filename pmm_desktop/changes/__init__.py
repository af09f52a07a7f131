"""The changes to a vault's memory: as a list, as a digest of a period, and as the text that is gone."""
