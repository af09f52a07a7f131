"""The Review view: five lists, and beside them the one thing that is chosen."""
