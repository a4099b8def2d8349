"""The terms of the training loss, each chosen in jsonnet. Shapes are named as in `coref_ext.modules`."""
