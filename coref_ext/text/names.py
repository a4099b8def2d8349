"""What to call an entity, as the text writes it."""

from collections.abc import Mapping

from coref_ext.document import Cluster, Document, Span
from coref_ext.text.lang.en.mentions import Kind, NamedCluster
from coref_ext.text.words import is_code


def name_of(document: Document, cluster: Cluster) -> str:
    """The best name among the mentions of `cluster`, as the text writes it, on one line."""
    if not cluster:
        return ""
    entity = NamedCluster(document, cluster)
    return as_read(document, entity.name.core).removesuffix(entity.attached_marker)


def proper_names(document: Document, cluster: Cluster) -> list[str]:
    """Each proper name that the mentions of `cluster` use, once."""
    mentions = NamedCluster(document, cluster).mentions
    return list(dict.fromkeys(as_read(document, one.core) for one in mentions if one.kind is Kind.PROPER))


def as_read(document: Document, span: Span, changed: Mapping[int, str] | None = None) -> str:
    """The span on one line and without markup, with the words that `changed` has in place of their own."""
    text, offsets, *_ = document.as_prose
    parts: list[str] = []
    done = offsets[span.first][0]
    for index, word in enumerate(document.words[span.first : span.last + 1], span.first):
        if changed and index in changed:
            word = changed[index]
        elif document.source.prose and is_code(word):
            word = word[1:-1]
        parts += text[done : offsets[index][0]], word
        done = offsets[index][1]
    return " ".join("".join(parts).split())
