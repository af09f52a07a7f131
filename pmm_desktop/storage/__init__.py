"""The data that the app keeps outside a vault: the index (a cache), the preferences and the list of known vaults."""
