"""Find and read an agent's transcripts, and store the sessions in them that used the vault."""
