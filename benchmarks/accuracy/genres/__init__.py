"""Model-labelled pronouns in six genres that users bring. See README.md."""
