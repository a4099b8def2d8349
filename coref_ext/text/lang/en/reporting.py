"""Reporting clauses: the narration that says whose a quotation is."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import takewhile

from coref_ext.document import NO_HEAD, Span
from coref_ext.text.lang.en.clauses import Clauses
from coref_ext.text.lang.en.word_classes import CONJUNCTIONS, is_punctuation
from coref_ext.text.syntax import SUBJECTS

_DASHES = ("—", "–", "―", "--", "-")
_PAUSES = (",", ":", *_DASHES)
_BREAKS = (*_PAUSES, *[".", "!", "?", ";", "…", "...", '"', "“", "”", "'", "‘", "’", "``", "''"])
_UTTERANCES = ("ccomp", "parataxis", "root", "discourse", "vocative", "dep")  # a title is "appos" or "obj"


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
        return quotation.first - 1 in self._clauses.starts or self._words[quotation.first - 2] in _BREAKS

    def _after(self, quotation: Span) -> int | None:
        """`," Ann said`, `," said Ann`, or a signature after a dash."""
        syntax, tags, words, mark = self._syntax, self._clauses.tags, self._words, quotation.last + 1
        is_signed = words[mark + 1] in _DASHES
        start = word = mark + 1 + (words[mark + 1] in _PAUSES)
        if is_punctuation(words[start]) or words[start] in CONJUNCTIONS or syntax.relations[start] == "mark":
            return None
        is_next_paragraph = bisect_right(self._paragraphs, start) != bisect_right(self._paragraphs, quotation.last)
        if not is_signed and (is_next_paragraph or words[quotation.last] == "."):
            return None
        while syntax.heads[word] >= start and not syntax.dependents(word, *SUBJECTS) and tags[word] != "VBD":
            word = syntax.heads[word]
        is_apart = start in self._clauses.starts
        is_set_off = self.is_speech(quotation) and (start > mark + 1 or words[quotation.last] in _BREAKS)
        if tags[word].startswith("NNP"):
            return word if is_set_off and (is_signed or not is_apart) and self._is_bare(word, "according") else None
        is_governed = any(one < mark for one in syntax.dependents(word, "ccomp"))
        if not tags[word].startswith("VB") or is_next_paragraph or not (is_governed or is_set_off):
            return None
        subject = self._subject(word, mark)
        # After "?" or "!", only a sentence that is no more than "Ann demanded" surely belongs to the quotation.
        has_more = any(one > word and syntax.relations[one] != "punct" for one in syntax.dependents(word))
        return None if is_apart and has_more and subject is not None and subject < word else subject

    def _before(self, quotation: Span) -> int | None:
        """`Ann turned and said, "`, or a line with no verb, like `A word from Ann:`."""
        syntax, tags, starts, mark = self._syntax, self._clauses.tags, self._clauses.starts, quotation.first - 1
        top = next(word for word in (quotation.first, *syntax.ancestors(quotation.first)) if syntax.heads[word] < mark)
        is_governed = syntax.relations[top] == "ccomp" and syntax.heads[top] == mark - 1
        if not (is_governed or self._words[mark - 1] in _PAUSES) or syntax.relations[top] not in _UTTERANCES:
            return None
        start = mark - 1
        while start not in starts and self._quotation_at[start - 1] == self._quotation_at[mark]:
            start -= 1
        if start not in starts and self._words[start - 1] not in (".", "?", "!"):
            return None  # it is the last quotation's reporting clause
        lead = range(start, mark)
        if any(tags[word].startswith("VB") for word in lead):
            verb = syntax.heads[top] if syntax.heads[top] in lead else syntax.head_of(Span(start, mark - 1))
            return self._subject(verb, mark)
        names = (word for word in lead if tags[word].startswith("NNP") and self._is_bare(word, "from", "by"))
        return next(names, None) if self._words[mark - 1] == ":" else None

    def _subject(self, verb: int, mark: int) -> int | None:
        """The verb's subject, its own or a higher verb's, in the same narration as the quotation mark."""
        syntax, narration = self._syntax, self._quotation_at[mark]
        found = syntax.dependents(syntax.heads[verb], "obj") if syntax.relations[verb] == "xcomp" else []  # "saw Ann"
        for word in takewhile(lambda word: self._quotation_at[word] == narration, (verb, *syntax.ancestors(verb))):
            found += syntax.dependents(word, *SUBJECTS)
        # In `said Ann`, a parser may take Ann for the object, or for part of the quotation.
        phrase = takewhile(lambda word: self._clauses.tags[word][0] in "NPDJR", range(verb + 1, len(self._words)))
        found += filter(self._is_bare, phrase)
        return next((word for word in found if self._quotation_at[word] == narration), None)

    def _is_bare(self, word: int, *prepositions: str) -> bool:
        """Whether it heads a noun phrase with no preposition but these."""
        is_root = self._syntax.heads[word] == NO_HEAD
        is_head = is_root or self._syntax.relations[word] not in ("compound", "flat", "nmod:desc", "nmod:poss")
        return is_head and self._clauses.is_nominal(word) and self._clauses.preposition(word) in (None, *prepositions)
