"""Watching every vault with no window: for `pmm watch` and for the tray."""
