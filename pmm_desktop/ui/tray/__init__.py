"""The program that watches from the tray. It has Qt's widgets, and no web engine."""
