"""A vault's history: its revisions and their changes, from git, the app's own snapshots and agents' transcripts."""
