"""Changes that an agent proposes: what it reads to make them, how they are checked, and the owner's decision."""
