"""The model for search by meaning: which there are, how one is installed, and how it turns text into vectors."""
