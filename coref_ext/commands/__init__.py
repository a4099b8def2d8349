"""Our subclasses of AllenNLP's subcommands. Importing `allennlp.commands` imports this package."""
