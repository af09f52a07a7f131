"""Find faults in a vault: the checks, what they report (findings), and the alerts that announce new harm."""
