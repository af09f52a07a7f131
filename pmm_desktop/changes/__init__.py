"""What mattered in a period, what is forgotten, and what the agent is given at its start."""
