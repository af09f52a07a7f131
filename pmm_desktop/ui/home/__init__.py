"""Home: every vault on the computer, and one search of them all."""
