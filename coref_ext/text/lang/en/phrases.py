"""Reads a mention in the parse: its head, its core, which is the part that names the entity, and its capitals."""

from collections import Counter
from functools import cached_property

import regex

from coref_ext.document import Document, Span
from coref_ext.text.lang.en.lexicon import SALUTATIONS
from coref_ext.text.lang.en.pronouns import is_pronoun, is_reflexive
from coref_ext.text.lang.en.word_classes import COORDINATORS, FUNCTION_WORDS, POSSESSIVE_MARKERS, is_punctuation
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.syntax import Syntax

_CLOSED_TAGS = word_set("CC DT EX IN MD PDT POS PRP PRP$ RB RP TO UH WDT WP WP$ WRB")
_COMMON_TAGS = word_set("JJ JJR JJS NN NNS RB RBR RBS VB VBG VBN")
_PAIRS = {"(": ")", "[": "]", "“": "”", "‘": "’", '"': '"', "'": "'", "``": "''", "-LRB-": "-RRB-"}
_BREAKS = word_set(", ( [ -LRB- -LSB- — – -- ; :")
_STRAY = word_set(", . ; : - — – -- ... …")
_CLAUSES = ("acl", "acl:relcl", "advcl", "advcl:relcl", "parataxis")
_RELATIVE_TAGS = ("WDT", "WP", "WP$")
_GREETING_OPENERS = {phrase.split()[0] for phrase in SALUTATIONS}
_NATIONALITY = regex.compile(r"..(ans?|ese|ish|[lnqd]i|[nt]ch|eek|iss|lim)$")
_EMOJI = regex.compile(r"(?![©®™])\p{Extended_Pictographic}|\p{Regional_Indicator}")
_LONG = 7  # a description of more words loses its prepositional phrases, except those with "of"


def is_capitalised(word: str) -> bool:
    """Whether `word` starts with a capital, or has one second, like "iPhone"."""
    return word[:1].isupper() or word[1:2].isupper()


def _is_trailing(word: str) -> bool:
    return word in _STRAY or is_reflexive(word) or not (word.isascii() or _EMOJI.match(word) is None)


class Phrases:
    """The noun phrases of one document. `document.derived(Phrases)` builds it once."""

    def __init__(self, document: Document) -> None:
        self.syntax = Syntax.of(document)
        self.words, self.tags, self.relations = document.words, self.syntax.tags, self.syntax.relations
        self.sentence_starts = set(document.sentence_bounds)
        blocks = document.source.blocks or []
        self._headings = {index for start, stop, kind in blocks if kind == "heading" for index in range(start, stop)}

    @cached_property
    def _inner_words(self) -> Counter[str]:
        """How often each word is written where its place gives it no capital."""
        return Counter(
            word for index, word in enumerate(self.words) if word.islower() or not self._needs_capital(index)
        )

    def opens_sentence(self, index: int) -> bool:
        """Whether any word at `index` would have a capital."""
        if index in self.sentence_starts:
            return True
        before = self.words[index - 1]
        if before in ("(", "[", "-", "—", "–", "*"):
            return index - 1 in self.sentence_starts
        return before in ('"', "“", "‘", "'", "``", ".", "!", "?", ":")

    def _needs_capital(self, index: int) -> bool:
        return index in self._headings or self.opens_sentence(index)

    def is_function_word(self, index: int) -> bool:
        """Whether the word is of a closed class, unlike the names "Will" and "WHO"."""
        word, tag = self.words[index], self.tags[index]
        if word.islower():
            return tag in _CLOSED_TAGS or word in FUNCTION_WORDS
        is_listed = word.lower() in FUNCTION_WORDS and word.istitle() and word not in ("Will", "May")
        return is_listed or is_pronoun(word) or is_punctuation(word)

    def has_own_capital(self, index: int) -> bool:
        """Whether the word would have a capital inside a sentence. The rest of the text shows it, or else the tag."""
        word, tag = self.words[index], self.tags[index]
        if not (word.istitle() and self._needs_capital(index)):
            return is_capitalised(word)
        if self.is_function_word(index) or tag == "CD":
            return False
        if tag in ("NNP", "NNPS") or len(word) == 1:
            return True
        with_capital, without = self._inner_words[word], self._inner_words[word.lower()]
        if with_capital != without:
            return with_capital > without
        return tag not in _COMMON_TAGS or (tag in ("JJ", "NNS") and _NATIONALITY.search(word) is not None)

    def is_name(self, span: Span) -> bool:
        """Whether every word that counts has a capital of its own: "the Bank of England", "Ludwig van Beethoven"."""
        if (word := self.words[span.last]).islower() and word.isalpha() and self.tags[span.last] != "POS":
            return False
        places = [index for index in range(span.first, span.last + 1) if any(map(str.isalpha, self.words[index]))]
        if not places or is_pronoun(word := self.words[places[0]]) or word.lower() in ("a", "an", "this", "that"):
            return False
        *others, last = [index for index in places if self.tags[index] != "POS"] or places
        fitting = (
            self.tags[one] in ("NNP", "FW", "DT", "IN", "CC") or is_capitalised(self.words[one]) for one in others
        )
        return self.has_own_capital(last) and all(fitting)

    def is_greeting(self, span: Span) -> bool:
        """Whether the words are like "Hello" or "Good morning", and no more."""
        return " ".join(self.words[span.first : span.last + 1]).lower().removesuffix(" ,") in SALUTATIONS

    def head(self, span: Span) -> int:
        """The span's highest word. Where the parse has it in pieces, the last of their first run of nouns."""
        if span.first == span.last:
            return span.first
        if len(tops := self.syntax.tops(span)) == 1:
            return tops[0]
        nouns = [index for index in tops if self.tags[index].startswith("NN")]
        return next(index for index in nouns if index + 1 not in nouns) if nouns else self.syntax.head_of(span)

    def core(self, span: Span, *, is_singular: bool) -> Span:
        """The span without its greeting, asides, clauses and possessive marker. A singular entity is no list."""
        if span.first == span.last:
            return span
        span = self._trimmed(span)
        head = self.head(span)
        conjuncts = [one for one in self.syntax.dependents(head, "conj") if one <= span.last and not is_singular]
        if self.syntax.is_guessed and not is_singular and self._looks_like_list(span, head):
            conjuncts = [span.last]
        core = self._cut(span, max([head, *conjuncts]))
        if core.last - core.first >= _LONG and not conjuncts and not self.is_name(core):
            core = self.without_phrases(core)
        name = None if conjuncts else self._name_in_apposition(span, head, is_singular)
        return name if name and not self.is_name(core) else core

    def _looks_like_list(self, span: Span, head: int) -> bool:
        """Whether the span is like "Tom, Mara and Omar", and unlike "her sons, Tom and Al"."""
        tags = self.tags[span.first : span.last + 1]
        is_list = "," in tags and "CC" in tags[tags.index(",") :]
        return is_list and self.tags[head] != "NNS" and not any(tag in _RELATIVE_TAGS for tag in tags)

    def may_be_cut_short(self, span: Span, core: Span) -> bool:
        """Whether a guess has ended a description at a comma that may be inside it: "a big, red door"."""
        if not self.syntax.is_guessed or core.last + 1 >= span.last or self.words[core.last + 1] != ",":
            return False
        return self.tags[core.last + 2] not in (*_RELATIVE_TAGS, "WRB", "DT") and not self.is_name(core)

    def is_capital_in_doubt(self, index: int) -> bool:
        """Whether only its place gives a word a capital, and a guess has taken it for a name on that ground."""
        is_guess = self.syntax.is_guessed and self.tags[index] == "NNP" and self._needs_capital(index)
        return is_guess and self.words[index].istitle() and not self._inner_words[self.words[index]]

    def _name_in_apposition(self, span: Span, head: int, is_singular: bool) -> Span | None:
        """The name in "the union's president, Ron Tasker" or "journalist Ann Roe". One in brackets only glosses."""
        other = self.syntax.dependent(head, "appos")
        if other is not None and head < other <= span.last:
            span = Span(max(head + 1, self.syntax.extent(other).first), span.last)
            if self.words[span.first] in _PAIRS:
                return None
            head = other
        elif not self.syntax.dependents(head, "flat", "nmod:desc"):
            return None
        name = self._cut(self._trimmed(span), head)
        if "and" in self.words[name.last + 1 : span.last + 1] and not is_singular:
            return None  # the first of a list
        roles = [one for one in range(name.first, name.last) if self.words[one].islower() and self.tags[one] == "NN"]
        name = self._trimmed(Span(roles[-1] + 1, name.last)) if roles and roles[-1] <= head else name
        return name if self.is_name(name) else None

    def without_phrases(self, core: Span) -> Span:
        """The core up to its first prepositional phrase that does not start with "of"."""
        for index in range(self.head(core) + 1, core.last):
            if self.tags[index] in ("IN", "TO") and self.words[index] != "of" and self.words[index - 1] != "-":
                return self._trimmed(Span(core.first, index - 1))
        return core

    def with_restriction(self, span: Span, core: Span) -> Span | None:
        """`core` with the clause or phrase that says which one is meant: "methods that change the list".

        None where such a clause runs on past the mention, so that its end is not known.
        """
        last = self._trimmed(span).last
        if last <= core.last:
            following = self.tags[span.last + 1 : span.last + 2]
            runs_on = span.last == core.last and any(tag in _RELATIVE_TAGS for tag in following)
            return None if runs_on and span.last + 1 not in self.sentence_starts else core
        if is_punctuation(self.words[core.last + 1]):
            return core
        ends = (index - 1 for index in range(core.last + 1, last + 1) if self._starts_aside(index, last, True))
        return Span(core.first, next(ends, last))

    def _trimmed(self, span: Span) -> Span:
        """The span without a greeting, a possessive marker, "himself" or loose punctuation at its edges."""
        words, (first, last) = self.words, span
        while first < last and (words[first] in _STRAY or (self.tags[first] == "UH" and self.head(span) > first)):
            first += 1
        for start in range(min(first + 3, last), first, -1) if words[first].lower() in _GREETING_OPENERS else ():
            if words[start].istitle() and self.is_greeting(Span(first, start - 1)):
                first = start
                break
        if first < last and words[last].lower() in POSSESSIVE_MARKERS:
            last -= len(words[last]) > 1 or {"'", "‘"}.isdisjoint(words[first:last])  # or else it closes a quotation
        while first < last and _is_trailing(words[last]):
            last -= 1
        first += first < last and words[first] in _PAIRS and _PAIRS[words[first]] not in words[first + 1 : last + 1]
        return span if span == (first, last) else Span(first, last)

    def _cut(self, span: Span, head: int) -> Span:
        """The span up to the first aside or clause after `head`. A title keeps its own: "The Man Who Laughs"."""
        first, last = span
        if self.tags[head] in ("DT", "WP"):  # "those who wait"
            return span
        start, stop = max(head, first) + 1, last + 1
        for index in range(start, stop):
            word = self.words[index]
            is_clause = self.relations[index] in _CLAUSES and not is_capitalised(word)
            if is_clause and (opening := self.syntax.extent(index).first) >= start:
                stop = min(stop, opening)
            is_relative = self.tags[index] in _RELATIVE_TAGS and word.islower()
            is_aside = word in _BREAKS and self._starts_aside(index, last, self.words[head].islower())
            if is_relative or is_aside or (word == "”" and "“" not in self.words[first:index]):
                stop = min(stop, index)
        return self._trimmed(span if stop > last else Span(first, stop - 1))

    def _starts_aside(self, index: int, last: int, may_be_list: bool) -> bool:
        """Whether the word is punctuation that ends a phrase, unlike in "July 4, 1776", "Acme, Inc." and lists."""
        if self.words[index] not in _BREAKS or index == last:
            return False
        before, word, after = self.words[index - 1 : index + 2]
        if word in _PAIRS:  # not "parts of the [ Trail ]"
            return not self.is_function_word(index - 1)
        if word != ",":
            return not (before[:1].isdigit() and after[:1].isdigit())
        is_year = after.isdigit() and len(after) == 4
        head = self.syntax.heads[index]
        is_list = may_be_list and index < head <= last and self.relations[head] == "conj"
        is_list = is_list and not COORDINATORS.isdisjoint(self.words[index:last])
        return not (is_year or is_list or after.lower().rstrip(".") in ("inc", "ltd", "llc", "jr", "sr"))
