"""The worker process, which does the heavy work since a thread would stall the window, and services that use it."""
