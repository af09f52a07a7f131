"""Parse markdown into entries (headings, items, paragraphs) and their links. Nothing here touches a disk."""
