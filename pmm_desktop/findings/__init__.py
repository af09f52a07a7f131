"""What needs the user's decision: the checks, their findings, and the alerts that announce new ones."""
