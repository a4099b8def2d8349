"""Hand-made edits, and a stand-in for the model."""

import re

from coref_ext.document import Span
from coref_ext.resolution import Resolution
from coref_ext.rewriting.edits import Edit
from coref_ext.rewriting.options import RewriteOptions

SHE = re.compile(r"\b[Ss]he\b")


def edits_of(text, name, pattern=SHE):
    return [Edit(*found.span(), name, 0, 1.0) for found in pattern.finditer(text)]


def written(file, name=None, pattern=SHE):
    """The file with `name` in place of each "she", or with no edits."""
    return b"".join(file.write(edits_of(part.text, name, pattern) if name else [] for part in file.parts()))


def blocks(part):
    """(kind, speaker, text) for each run that has words."""
    found = ((run.kind, run.speaker, " ".join("".join(one.text for one in run.pieces).split())) for run in part.runs)
    return [block for block in found if block[2]]


class StandIn:
    """A predictor for which every "she" is Mara."""

    max_words = 1000
    options = RewriteOptions()
    map_batches = map

    def __init__(self):
        self.predictor = self
        self.batches = []

    def checked(self, value):
        return value

    checked_options = checked

    def resolve_documents(self, documents):
        self.batches.append(len(documents))
        return [self.resolve(document) for document in documents]

    def resolve(self, document):
        cluster = [Span(at, at) for at, word in enumerate(document.words) if word in ("Mara", "she", "She")]
        clusters = [cluster] if len(cluster) > 1 else []
        return Resolution(document, clusters, [[1.0] * len(one) for one in clusters])
