"""Files and changes made ready for people to read."""
