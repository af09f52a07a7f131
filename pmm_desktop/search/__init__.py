"""From a question to a cited answer: grammar, index, ranking, traversal and wording."""
