"""The checks on a vault, one in each file. `findings.check.all_checks` discovers a new file automatically."""
