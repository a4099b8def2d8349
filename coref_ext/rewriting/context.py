"""Cuts what was found in a context and a new text back to the new text. Names may still come from the context."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coref_ext.document import Document, Span
from coref_ext.entities.grouping import Grouping, Identity, Name
from coref_ext.entities.types import TypedSpans
from coref_ext.rewriting.edits import Rewritten
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.rewriting.rewriter import rewritten
from coref_ext.text.names import name_of


@dataclass(frozen=True)
class InContext:
    """`whole` is a context and then `new`. `found` has the entities of the whole."""

    whole: Document
    new: Document
    found: Grouping

    @cached_property
    def start(self) -> int:
        """The number of words in the context."""
        return len(self.whole.words) - len(self.new.words)

    @cached_property
    def grouping(self) -> Grouping:
        """The entities that the new text mentions, with their mentions there, and the whole's names and types."""
        found, clusters, confidences, names = self.found, [], [], {}
        for old, number in self._numbers.items():
            pairs = zip(found.clusters[old], found.confidences[old], strict=True)
            own = {self._moved(span): confidence for span, confidence in pairs if span.first >= self.start}
            clusters.append(list(own))
            confidences.append(list(own.values()))
            name = found.names.get(old) or Name(name_of(self.whole, found.clusters[old]))
            span = self._moved(name.span) if name.span and name.span.first >= self.start else None
            names[number] = name._replace(span=span)
        return Grouping(
            clusters,
            confidences,
            names=names,
            quotations=[
                one._replace(span=self._moved(one.span), entity=self._number(one.entity))
                for one in found.quotations
                if one.span.first >= self.start
            ],
            people={self._numbers[old]: gender for old, gender in found.people.items() if old in self._numbers},
            typed=found.typed and self._typed(found.typed),
            annotations={
                self._moved(span): one._replace(head=None if one.head is None else one.head - self.start)
                for span, one in found.annotations.items()
                if span.first >= self.start
            },
        )

    def rewritten(self, options: RewriteOptions, identities: dict[int, Identity]) -> Rewritten:
        """The new text with its edits. These, and `identities`, number the entities as `grouping` does."""
        known = {old: identities[number] for old, number in self._numbers.items() if number in identities}
        result = rewritten(self.whole, replace(self.found, identities=known), options)
        text = self.new.as_text.text
        shift = len(result.source) - len(text)
        mention_of = {
            edit._replace(
                start=edit.start - shift, end=edit.end - shift, entity=self._number(edit.entity)
            ): self._moved(span)
            for edit, span in result.mention_of.items()
            if span.first >= self.start
        }
        return Rewritten(text, sorted(mention_of), mention_of)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        """From the whole's numbers to the new text's, which go by the first mention there."""
        firsts = sorted(
            (min(own), number)
            for number, cluster in enumerate(self.found.clusters)
            if (own := [span for span in cluster if span.first >= self.start])
        )
        return {old: number for number, (_, old) in enumerate(firsts)}

    def _number(self, old: int | None) -> int | None:
        return None if old is None else self._numbers.get(old)

    def _moved(self, span: Span) -> Span:
        return Span(span.first - self.start, span.last - self.start)

    def _typed(self, typed: TypedSpans) -> TypedSpans:
        """A linked mention takes its whole entity's type: "it" alone does not show one."""
        types = typed.types.copy()
        for cluster in self.found.clusters:
            rows = [typed.rows[span] for span in cluster if span in typed.rows]
            types[rows] = np.array(typed.names) == typed.type_of(cluster)
        kept = typed.spans[:, 0] >= self.start
        return TypedSpans(typed.names, typed.spans[kept] - self.start, typed.referring[kept], types[kept])
