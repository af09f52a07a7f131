"""The sessions that an agent's transcripts tell of: finding and reading them, and what is kept."""
