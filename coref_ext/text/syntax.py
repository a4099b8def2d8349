"""Questions about a document's dependency trees, in the terms of Universal Dependencies and with Penn tags."""

from collections.abc import Iterator

from coref_ext.document import NO_HEAD, Document, Span
from coref_ext.text.lang.en.plain_parse import plain_parse

SUBJECTS = ("nsubj", "nsubj:pass", "nsubj:outer")
_NONE = -1


class Syntax:
    """The trees of a syntax head or, in a document that has none, a guess at them. Words are given by their places."""

    def __init__(self, document: Document) -> None:
        self.is_guessed = document.labels.parse is None
        self.words = document.words
        self.tags, self.heads, self.relations = document.labels.parse or plain_parse(document)
        # Each word's first dependent and next sibling, which are quicker to build than a list for each word.
        first, following = [_NONE] * (len(self.heads) + 1), [_NONE] * len(self.heads)
        for word, head in zip(range(len(self.heads) - 1, -1, -1), reversed(self.heads), strict=True):
            following[word], first[head] = first[head], word
        self._first, self._following = first[:NO_HEAD], following  # without the roots, which took the last place
        self._tops: dict[Span, list[int]] = {}

    @staticmethod
    def of(document: Document) -> "Syntax":
        """The document's own, which is built once."""
        return document.derived(Syntax)

    def dependents(self, word: int, *relations: str) -> list[int]:
        """The word's dependents in order: all, or those with one of these relations."""
        found, one = [], self._first[word] if 0 <= word < len(self._first) else _NONE
        while one != _NONE:
            if not relations or self.relations[one] in relations:
                found.append(one)
            one = self._following[one]
        return found

    def dependent(self, word: int, *relations: str) -> int | None:
        """The first of `dependents`, if there is one."""
        found = self.dependents(word, *relations)
        return found[0] if found else None

    def ancestors(self, word: int) -> Iterator[int]:
        """The word's head, that one's head, and so on to the root."""
        while (word := self.heads[word]) != NO_HEAD:
            yield word

    def tops(self, span: Span) -> list[int]:
        """The span's words whose heads are outside it. A whole phrase has one."""
        if (found := self._tops.get(span)) is None:
            first, last = span
            found = self._tops[span] = []
            for word in range(first, last + 1):
                if not first <= self.heads[word] <= last:
                    found.append(word)
        return found

    def head_of(self, span: Span) -> int:
        """The span's highest word, or the first of several. Punctuation counts only if there is nothing else."""
        first, last = span
        if first == last:
            return first
        if len(tops := self.tops(span)) == 1:
            return tops[0]
        return min(tops, key=lambda word: (self.relations[word] == "punct", len([*self.ancestors(word)])))

    def extent(self, word: int) -> Span:
        """From the first to the last word under this one."""
        under = [word]
        for one in under:
            under += self.dependents(one)
        return Span(min(under), max(under))
