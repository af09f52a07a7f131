"""Credentials as people write them in prose, for notes and for transcripts alike. Pure functions."""
