"""The folder on disk: which files it has, their text, its settings, and when it changes."""
