"""The process that does a window's heavy work. A thread would stall the window each time it held the GIL."""
