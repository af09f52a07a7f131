"""All the vaults on this computer together: which there are, and one search of them."""
