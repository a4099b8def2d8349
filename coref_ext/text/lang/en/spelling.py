"""How a name is spelt in its new place: its article, its capital and its possessive marker."""

import re
from collections.abc import Sequence
from functools import cached_property, partial

from coref_ext.document import Document, Span
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.mentions import Kind, NamedCluster
from coref_ext.text.lang.en.phrases import COORDINATORS, is_capitalised
from coref_ext.text.lang.en.word_classes import (
    DETERMINERS,
    FUNCTION_WORDS,
    INDEFINITES,
    IRREGULAR_PLURALS,
    NUMBERS,
    PREPOSITIONS,
    is_plural,
    is_punctuation,
)
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.sentences import sentence_around
from coref_ext.text.words import is_code

_NEVER_NAMES = DETERMINERS | INDEFINITES | NUMBERS | IRREGULAR_PLURALS | pronouns.POSSESSIVES | {"her"}
_BEFORE_NAMES = word_set("the both many most some several these those other")
_COMMON_ENDING = re.compile(r"...(tions?|ments?|ness|ity|ities|ism|ology|ical|ional|ous|ive|ful)$")
_ADJECTIVE_ENDING = re.compile(r"..(.ed|[iurtncb]al|lar|able|ible|less)$")
_ADJECTIVES = word_set(
    "new old young good bad big small large little long short high low early late red blue green white black hot cold"
)
_PEOPLE_ENDING = re.compile(r"..(ans|ims|ews|abs|eeks|urks|ocrats)$")
_DROPPED = ("um", "uh", "following")  # "the following table" has been shown by now
_NOT_OF = PREPOSITIONS - {"of"}
_DEFINITE = {number: f"the {number}" for number in NUMBERS}
_DEFINITE |= {"a": "the", "an": "the", "one": "the", "another": "the other"}
_FIRST_WORD = re.compile(r"[^\s'’]+")
_IDENTIFIER = re.compile(r"_|[a-z][A-Z]|\w[.(/]\w|\(\)")
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)|(?<=s)’")


class Spelling:
    """Spells names as one document does, with its capitals and its kind of apostrophe."""

    def __init__(self, document: Document) -> None:
        self.words = document.words
        self.text, self.offsets, *_ = document.as_prose
        self.blocks = document.source.blocks or []
        self.bounds = document.sentence_bounds
        self.sentence_starts, self.sentence_of = set(self.bounds), partial(sentence_around, self.bounds)

    @cached_property
    def apostrophe(self) -> str:
        """The apostrophe that the text mostly uses; without any, the one that goes with its quotes."""
        used = _APOSTROPHE.findall(self.text) + [word[0] for word in self.words if word in ("'s", "’s")]
        is_curly = used.count("’") > used.count("'") if used else "“" in self.text or "‘" in self.text
        return "’" if is_curly else "'"

    def is_glued(self, index: int) -> bool:
        """Whether no space stands before the word at `index`."""
        return 0 < index < len(self.words) and self.offsets[index - 1][1] == self.offsets[index][0]

    def opens_sentence(self, index: int) -> bool:
        """Whether any word at `index` would have a capital."""
        if index in self.sentence_starts:
            return True
        before = self.words[index - 1]
        if before in ("(", "[", "-", "—", "–", "*"):
            return index - 1 in self.sentence_starts
        return before in ('"', "“", "‘", "'", "``", ".", "!", "?", ":")

    def said_again(self, span: Span, entity: NamedCluster) -> dict[int, str]:
        """The words to change, by index, where the name at `span` is repeated: "A dog" becomes "the dog"."""
        first, word = span.first, self.words[span.first]
        changed = {first: word[0].lower() + word[1:]} if self._has_capital_by_position(entity) else {}
        if entity.name.kind is Kind.DESCRIPTION and first < span.last and self.words[first + 1] not in ("of", "-"):
            changed |= {first: _DEFINITE[word.lower()]} if word.lower() in _DEFINITE else {}
        inner = range(first + 1, entity.name.core.last)
        return changed | {index: "" for index in inner if self.words[index] in _DROPPED}

    def _has_capital_by_position(self, entity: NamedCluster) -> bool:
        """Whether the name's first word would lose its capital inside a sentence."""
        core = entity.name.core
        phrase = entity.words_of(core)
        word, lowered = phrase[0], phrase[0].lower()
        if word != "A" and not (word.istitle() and len(word) > 1):
            return False
        is_proper = entity.name.kind is Kind.PROPER
        if lowered in _NEVER_NAMES and (not is_proper or lowered in _BEFORE_NAMES or len(phrase) == 1):
            # "The Hague" keeps its capital if the text gives it one inside a sentence.
            same = (mention.core.first for mention in entity.mentions if entity.words_of(mention.core) == phrase)
            return not is_proper or all(map(self.opens_sentence, same))
        if not self.opens_sentence(core.first) or word in self._inner_words or _is_owner_or_name(phrase):
            return False
        if is_proper and (len(phrase) > 1 or not entity.pronouns.isdisjoint(pronouns.GENDERED)):
            return False
        if lowered in self._inner_words or _COMMON_ENDING.search(lowered):
            return True
        if len(phrase) > 1 and not is_plural(lowered):
            return lowered in _ADJECTIVES or bool(_ADJECTIVE_ENDING.search(lowered))
        # "Dogs", but not "Americans", nor "James and his dog".
        is_plural_noun = is_plural(lowered) and not entity.pronouns.isdisjoint(pronouns.PLURAL)
        return is_plural_noun and COORDINATORS.isdisjoint(phrase) and not _PEOPLE_ENDING.search(lowered)

    def as_opening(self, name: str) -> str:
        """`name` as it opens a sentence. Code keeps its case, and so does a name that the text never capitalises."""
        first = _FIRST_WORD.match(name)
        is_fixed = first is not None and (first[0] in self._never_capitalised or _IDENTIFIER.search(first[0]))
        # Beside code, a lone word that never has a capital is a program: "npm".
        is_program = self._has_code and name.isalpha() and not is_plural(name) and name.title() not in self._all_words
        return name if is_fixed or is_program else with_capital(name)

    def possessive(self, name: str, entity: NamedCluster) -> str | None:
        """`name` with its possessive marker: Mara's, James's, the twins', McDonald's. None if it can take none."""
        if not _can_own(entity):
            return None
        if name.lower().endswith(("'s", "’s", "s'", "s’")):
            return name
        phrase = entity.words_of(entity.name.core)
        last = phrase[-1]
        is_one_of_a_pair = len(phrase) > 2 and phrase[-2] in COORDINATORS and is_capitalised(last)
        is_person = is_capitalised(last) and not entity.pronouns.isdisjoint(pronouns.GENDERED)
        is_bare_name = entity.name.kind is Kind.PROPER and len(phrase) == 1 and entity.is_singular
        ends_in_plural = name.endswith("s") and is_plural(last) and not (is_one_of_a_pair or is_person or is_bare_name)
        is_written_bare = name.endswith("s") and last in entity.bare_possessives
        return name + self.apostrophe + ("" if ends_in_plural or is_written_bare else "s")

    @cached_property
    def _all_words(self) -> set[str]:
        return set(self.words)

    @cached_property
    def _has_code(self) -> bool:
        return any(map(is_code, self._all_words))

    @cached_property
    def _never_capitalised(self) -> set[str]:
        """Inline code, and words like "pip" that open a sentence in lower case where most words do not."""
        found = {word[1:-1] for word in self.words if is_code(word)}
        openings = [self.words[start : start + 2] for start in self.bounds[:-1]]
        lower = [pair for pair in openings if len(pair) == 2 and pair[0].islower()]
        if 2 * len(lower) < len(openings):
            found |= {word for word, verb in lower if verb.endswith("s")}
        return {word for word in found if word not in FUNCTION_WORDS and not pronouns.is_pronoun(word)}

    @cached_property
    def _inner_words(self) -> set[str]:
        """The words as they are written where position gives them no capital."""
        headings = {index for start, stop, kind in self.blocks if kind == "heading" for index in range(start, stop)}
        return {
            word
            for index, word in enumerate(self.words)
            if word.islower() or not (index in headings or self.opens_sentence(index))
        }


def _can_own(entity: NamedCluster) -> bool:
    """Whether a possessive marker would be read as the whole name's, unlike in "the man with a dog's hat"."""
    phrase = entity.words_of(entity.name.core)
    if phrase[-1] in ('"', "”", ")") or ("," in phrase and not COORDINATORS.isdisjoint(phrase)):
        return False
    triples = zip(phrase, phrase[1:], [*phrase[2:], ""], strict=False)
    has_phrase = any(word in _NOT_OF and "-" not in (before, after) for before, word, after in triples)
    return entity.name.kind is Kind.PROPER or not has_phrase


def _is_owner_or_name(phrase: Sequence[str]) -> bool:
    return len(phrase) > 1 and (is_capitalised(phrase[1]) or phrase[1] in ("'s", "’s"))


def with_capital(name: str) -> str:
    """`name` as it opens a sentence. "iPhone" stays."""
    for index, character in enumerate(name):
        if not is_punctuation(character):
            return name if is_capitalised(name[index:]) else name[:index] + character.title() + name[index + 1 :]
    return name
