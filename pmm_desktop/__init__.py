"""PMM Desktop. Programs use it through the `pmm` command; the Python modules are internal."""

__version__ = "1.0.0"
