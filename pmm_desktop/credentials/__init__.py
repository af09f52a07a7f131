"""Keys, tokens and passwords in a vault: finding them, and keeping them out of all that leaves the app."""
