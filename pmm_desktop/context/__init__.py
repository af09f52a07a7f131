"""The files that the agent is given when a session starts, and the notes that it reads later."""
