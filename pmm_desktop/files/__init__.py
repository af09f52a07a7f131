"""Read a vault's folder on disk: its files, their text and its settings. Also watch it for changes."""
