"""What the program keeps outside the vault: the disposable cache, and preferences."""
