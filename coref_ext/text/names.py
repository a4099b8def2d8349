"""The best name for an entity."""

from coref_ext.document import Cluster, Document
from coref_ext.text.pronouns import is_pronoun


def name_of(document: Document, cluster: Cluster) -> str:
    texts = [document.text_of(span) for span in sorted(cluster)]
    return min(texts, key=lambda text: (is_pronoun(text), not text.istitle()))
