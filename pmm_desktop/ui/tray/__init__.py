"""The program that watches vaults from the system tray. It uses Qt's widgets, but not the web engine."""
