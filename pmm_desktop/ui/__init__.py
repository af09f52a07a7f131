"""The window. The only part that uses Qt."""
