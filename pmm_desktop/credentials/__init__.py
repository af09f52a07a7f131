"""Find keys, tokens and passwords in a vault, and keep them out of everything that leaves the app."""
