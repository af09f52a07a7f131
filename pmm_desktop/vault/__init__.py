"""An open vault: what has been read of its files and history, and the cache for what is worked out from them."""
