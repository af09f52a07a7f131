"""Changes that the user makes to a vault: planning one, showing it, writing it and taking it back."""
