"""The `pmm` command. It never imports Qt and never prompts."""
