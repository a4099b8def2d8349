"""The model's parts, each chosen in jsonnet. `models.resolver.CorefResolver.run` calls them in turn.

"Lee" is Lee, He and Zettlemoyer (2018), and "GNNCR" is Liu et al. Shapes: T words, W the widest span, M kept spans,
K candidate antecedents of each, G the size of a span's vector, H of a hidden layer, and N any other count.
"""
