"""Pure functions that find credentials as people write them in prose, in notes and in transcripts."""
