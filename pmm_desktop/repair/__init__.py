"""Repairs, the changes that the user makes to a vault: planning, previewing, writing and undoing them."""
