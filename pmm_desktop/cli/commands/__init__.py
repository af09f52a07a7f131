"""One file for each command, named after it. `cli.command` says how to declare one."""
