"""Watch the vaults without a window, taking snapshots and raising alerts, for `pmm watch` and for the tray."""
