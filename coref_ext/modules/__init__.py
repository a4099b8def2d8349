"""The model's parts, each chosen in jsonnet.

Shapes: T words, W the widest span, M kept spans, K antecedents of each, G a span vector, H a hidden layer.
"""
