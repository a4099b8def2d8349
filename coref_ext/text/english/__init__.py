"""What the entity builder knows of English: its words for people and speech, and the patterns that they stand in."""
