"""Find keys, tokens and passwords in a vault, and mask them in what leaves the app, unless a command opts out."""
