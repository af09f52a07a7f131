"""All the vaults on this computer: listing them, their cards, and searching across them."""
