"""The released way to rewrite bare clusters. The work is done in `coref_ext.rewriting`."""

from collections.abc import Sequence
from typing import Any

from coref_ext.document import Cluster, Document
from coref_ext.entities.grouping import Grouping
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.rewriting.rewriter import rewritten


def rewrite(document: Document, clusters: Sequence[Cluster], **options: Any) -> str:
    """`document.as_text` with names in place of pronouns. The keywords are those of `RewriteOptions`."""
    return rewritten(document, Grouping(list(clusters), []), RewriteOptions().updated(options)).text
