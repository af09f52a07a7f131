"""The worker process, which does the heavy work because a thread would stall the window, and the services on it."""
