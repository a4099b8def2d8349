"""From words to vectors: the embedders, the transformer, and the engines and precisions that it runs in."""
