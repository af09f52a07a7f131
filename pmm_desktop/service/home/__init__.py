"""The services behind the Home screen: listing all vaults on this computer, and searching across them."""
