"""Training text as people type it: copies of a window with other case, punctuation, length or people."""
