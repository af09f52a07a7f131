"""What the program keeps outside the vault: the disposable index, preferences, and which vault is which."""
