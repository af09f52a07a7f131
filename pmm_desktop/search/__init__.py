"""Search: parse a query, look it up in the index, rank the entries, follow their links and write a cited answer."""
