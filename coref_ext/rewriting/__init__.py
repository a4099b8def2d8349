"""From entities to edits: names in place of pronouns, where that can be trusted."""
