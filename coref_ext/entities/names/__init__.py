"""Which names belong to one character, and what to call each entity."""
