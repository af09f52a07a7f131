"""Watch every vault without a window, for `pmm watch` and for the tray."""
