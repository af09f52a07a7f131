"""The desktop window. No other package uses Qt."""
