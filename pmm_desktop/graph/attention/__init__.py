"""Where the agent's work goes: sessions, co-access, pockets, projects and emerging projects."""
