"""Find keys, tokens and passwords in a vault, and mask them in exports and in what is sent to a model."""
