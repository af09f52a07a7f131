"""The app's dialogs. Opening a dialog returns at once, and its result comes through a signal or a callback."""
