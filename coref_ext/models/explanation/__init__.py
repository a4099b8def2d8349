"""Why each link was made: `recording` watches a pass, `building` makes a `result` of it, and `tables` shows that."""
