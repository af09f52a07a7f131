"""What a vault is about: its projects, people, tools and topics."""
