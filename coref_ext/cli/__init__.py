"""The `coref-ext` command: one file for each subcommand."""
