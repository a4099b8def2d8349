"""Model-labelled pronouns for training. See README.md."""
