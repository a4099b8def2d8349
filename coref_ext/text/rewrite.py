"""Text with each pronoun replaced by its entity's name."""

from collections.abc import Sequence

from coref_ext.document import Cluster, Document
from coref_ext.text.names import name_of
from coref_ext.text.pronouns import SPEAKER, is_pronoun


def rewrite(
    document: Document, clusters: Sequence[Cluster], *, all_mentions: bool = False, speaker_pronouns: bool = False
) -> str:
    text, parts, done = document.as_text.text, [], 0
    for span, name in sorted((span, name_of(document, cluster)) for cluster in clusters for span in cluster):
        start, end = document.characters(span)
        old = text[start:end].lower()
        if start < done or is_pronoun(name) or (old in SPEAKER and not speaker_pronouns):
            continue
        if all_mentions or is_pronoun(old):
            parts += [text[done:start], name + ("'s" if old in ("his", "its", "their") else "")]
            done = end
    return "".join([*parts, text[done:]])
