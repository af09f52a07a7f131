"""Words, sentences, dates and markup in any language. Nothing here touches a vault."""
