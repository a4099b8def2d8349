"""The `coref-ext` command and, in `allennlp/`, our subcommands of `allennlp`."""
