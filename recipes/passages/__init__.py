"""Short texts that language models wrote and labelled."""
