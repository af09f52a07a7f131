"""Machine-learning models: installing and running the embedding model, and calling the user's chat server."""
