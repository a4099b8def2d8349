"""Raw text to words with offsets, and clusters to names and rewritten text."""
