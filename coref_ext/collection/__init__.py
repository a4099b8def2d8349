"""What `coref-ext characters` says of a book: its people, and who appears with whom."""
