"""Questions about a document's dependency trees, in the terms of Universal Dependencies and with Penn tags."""

from collections.abc import Iterator

from coref_ext.document import NO_HEAD, Document, Span
from coref_ext.text.lang.en.plain_parse import plain_parse

SUBJECTS = ("nsubj", "nsubj:pass", "nsubj:outer")


class Syntax:
    """The trees of a syntax head or, in a document that has none, a guess at them. Words are given by their places."""

    def __init__(self, document: Document) -> None:
        self.is_guessed = document.labels.parse is None
        self.words = document.words
        self.tags, self.heads, self.relations = document.labels.parse or plain_parse(document)
        self._dependents: dict[int, list[int]] = {}
        for word, head in enumerate(self.heads):
            self._dependents.setdefault(head, []).append(word)

    @staticmethod
    def of(document: Document) -> "Syntax":
        """The document's own, which is built once."""
        return document.derived(Syntax)

    def dependents(self, word: int, *relations: str) -> list[int]:
        """The word's dependents in order: all, or those with one of these relations."""
        found = self._dependents.get(word, []) if word != NO_HEAD else []
        return [one for one in found if not relations or self.relations[one] in relations]

    def dependent(self, word: int, *relations: str) -> int | None:
        """The first of `dependents`, if there is one."""
        return next(iter(self.dependents(word, *relations)), None)

    def ancestors(self, word: int) -> Iterator[int]:
        """The word's head, that one's head, and so on to the root."""
        while (word := self.heads[word]) != NO_HEAD:
            yield word

    def head_of(self, span: Span) -> int:
        """The span's highest word, or the first of several. Punctuation counts only if there is nothing else."""
        first, last = span
        tops = [word for word in range(first, last + 1) if not first <= self.heads[word] <= last]
        if len(tops) == 1:
            return tops[0]
        return min(tops, key=lambda word: (self.relations[word] == "punct", sum(1 for _ in self.ancestors(word))))

    def extent(self, word: int) -> Span:
        """From the first to the last word under this one."""
        under = [word]
        for one in under:
            under += self._dependents.get(one, ())
        return Span(min(under), max(under))
