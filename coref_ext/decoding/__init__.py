"""Scores to trees to clusters, on NumPy arrays.

M is the number of kept spans, in document order, and K the candidate antecedents of each. A tree is an (M,) array:
the index of each span's antecedent, or `ROOT` for the dummy. The second-order algorithms come from dependency
parsing, so in them a span's antecedent is its head, the span is that head's child, and a link is an arc.
"""

ROOT = -1
