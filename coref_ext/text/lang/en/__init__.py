"""All that is English: its word lists, and the patterns over them."""
