"""The data that the app keeps outside a vault, such as its index (a cache), the undo log and the preferences."""
