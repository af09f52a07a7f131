"""One file for each check. `findings.check.all_checks` finds them, so no list needs a new one added."""
