"""CoNLL-U, with mentions as CorefUD marks them."""
