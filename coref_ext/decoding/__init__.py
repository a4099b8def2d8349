"""Scores to trees to clusters, on NumPy arrays.

M is the number of kept spans, in document order, and K the candidate antecedents of each. A tree is an array of M
heads: the index of each span's antecedent, or `ROOT` for the dummy.
"""

ROOT = -1
