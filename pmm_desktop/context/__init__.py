"""What the agent is given at its start, and which notes it reads."""
