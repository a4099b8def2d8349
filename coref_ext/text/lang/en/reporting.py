"""Reporting clauses: the narration that says whose a quotation is."""

from bisect import bisect_right
from collections.abc import Sequence

from coref_ext.document import Span
from coref_ext.text.lang.en.clauses import Clauses
from coref_ext.text.lang.en.word_classes import is_punctuation
from coref_ext.text.syntax import SUBJECTS

_DASHES = ("—", "–", "―", "--", "-")


class ReportingClauses:
    """Finds the head of the phrase that names a quotation's speaker. `quotation_at` has each word's quotation."""

    def __init__(self, clauses: Clauses, paragraphs: Sequence[int], quotation_at: Sequence[int]) -> None:
        self._clauses, self._syntax, self._words = clauses, clauses.syntax, clauses.words
        self._paragraphs, self._quotation_at = paragraphs, quotation_at
        self._aliases = {word: name for name, word in clauses.renamed.items()}

    def speaker(self, quotation: Span) -> int | None:
        """Whom the narration after a quotation gives it to, or else that before it. "A man called Tom" is Tom."""
        word = self._after(quotation)
        word = self._before(quotation) if word is None else word
        return None if word is None else self._aliases.get(word, word)

    def is_speech(self, quotation: Span) -> bool:
        """Whether it is punctuated as an utterance, and not as a title or a borrowed phrase."""
        before = self._words[quotation.first - 2]
        return quotation.first - 1 in self._clauses.starts or (is_punctuation(before) and before != "(")

    def _after(self, quotation: Span) -> int | None:
        """`," Ann said`, `," said Ann`, or a signature after a dash."""
        syntax, tags, mark = self._syntax, self._clauses.tags, quotation.last + 1
        is_signed = self._words[mark + 1] in _DASHES
        start = word = mark + 1 + (is_signed or self._words[mark + 1] == ",")
        if is_punctuation(self._words[start]) or syntax.relations[start] in ("cc", "mark"):
            return None
        is_next_paragraph = bisect_right(self._paragraphs, start) != bisect_right(self._paragraphs, quotation.last)
        if not is_signed and (is_next_paragraph or self._words[quotation.last] == "."):
            return None
        while syntax.heads[word] >= start and not syntax.dependents(word, *SUBJECTS) and tags[word] != "VBD":
            word = syntax.heads[word]
        is_apart = start in self._clauses.starts
        if tags[word].startswith("NNP"):
            return word if self.is_speech(quotation) and (is_signed or not is_apart) else None
        if not tags[word].startswith("VB") or is_next_paragraph:
            return None
        is_governed = any(one < mark for one in syntax.dependents(word, "ccomp"))
        if not (is_governed or self.is_speech(quotation)):
            return None
        if (subject := self._subject(word, mark)) is None:  # in `said Ann`, a parser may take Ann for the object
            return next((one for one in syntax.dependents(word) if one > word and self._is_bare_noun(one)), None)
        # After "?" or "!", only a clause that is no more than "Ann demanded" surely belongs to the quotation.
        has_more = any(one > word and syntax.relations[one] != "punct" for one in syntax.dependents(word))
        return None if is_apart and has_more and subject < word else subject

    def _before(self, quotation: Span) -> int | None:
        """`Ann turned and said, "`, or a line with no verb, like `A word from Ann:`."""
        syntax, tags, mark = self._syntax, self._clauses.tags, quotation.first - 1
        governors = (
            word for word in (quotation.first, *syntax.ancestors(quotation.first)) if syntax.heads[word] < mark
        )
        top = next(governors)
        is_governed = syntax.relations[top] == "ccomp" and top <= quotation.last and mark not in self._clauses.starts
        if mark < 1 or not (self._words[mark - 1] in (",", ":", *_DASHES) or is_governed):
            return None
        start = mark - 1
        while start not in self._clauses.starts and self._quotation_at[start - 1] == self._quotation_at[mark]:
            start -= 1
        if start not in self._clauses.starts and self._words[start - 1] not in (".", "?", "!"):
            return None  # it is the last quotation's reporting clause
        lead = range(start, mark)
        if not any(tags[word].startswith("VB") for word in lead):
            names = (word for word in lead if tags[word].startswith("NNP") and self._is_bare_noun(word, "from", "by"))
            return next(names, None) if self._words[mark - 1] == ":" else None
        verb = syntax.heads[top] if syntax.heads[top] in lead else syntax.head_of(Span(start, mark - 1))
        subjects = (self._subject(one, mark) for one in (verb, *syntax.ancestors(verb)))
        return next((subject for subject in subjects if subject is not None), None)

    def _subject(self, verb: int, mark: int) -> int | None:
        """The verb's subject, if that is in the same narration as the quotation mark."""
        subjects = self._syntax.dependents(verb, *SUBJECTS)
        return next((one for one in subjects if self._quotation_at[one] == self._quotation_at[mark]), None)

    def _is_bare_noun(self, word: int, *prepositions: str) -> bool:
        """Whether it heads a noun phrase with no preposition but these."""
        is_head = self._syntax.relations[word] not in ("compound", "flat", "nmod:desc", "nmod:poss")
        return is_head and self._clauses.is_nominal(word) and self._clauses.preposition(word) in (None, *prepositions)
