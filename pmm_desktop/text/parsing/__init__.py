"""Text to entries, links and mentions. Pure functions: nothing here touches a disk."""
