"""The Reader, which shows a note and is also its editor."""
