"""How a name is spelt in its new place: its article, its capital and its possessive marker."""

import re
from functools import cached_property, partial

from coref_ext.document import Document, Span
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.mentions import Kind, NamedCluster
from coref_ext.text.lang.en.phrases import Phrases, is_capitalised
from coref_ext.text.lang.en.word_classes import COORDINATORS, DETERMINERS, NUMBERS, is_plural, is_punctuation
from coref_ext.text.sentences import sentence_around
from coref_ext.text.words import is_code

_DROPPED = ("um", "uh", "following")  # "the following table" has been shown by now
_DEFINITE = {number: f"the {number}" for number in NUMBERS}
_DEFINITE |= {"a": "the", "an": "the", "one": "the", "another": "the other"}
_FIRST_WORD = re.compile(r"[^\s'’]+")
_IDENTIFIER = re.compile(r"^[@#]|_|[a-z][A-Z]|\w[.(/]\w|\(\)")
_APOSTROPHE = re.compile(r"['’](?:(?<=\w.)(?=\w)|(?<=s’))")


class Spelling:
    """Spells names as one document does, with its capitals and its kind of apostrophe."""

    def __init__(self, document: Document) -> None:
        self.words, self.phrases = document.words, document.derived(Phrases)
        self.text, self.offsets, *_ = document.as_prose
        self.bounds = document.sentence_bounds
        self.sentence_starts, self.opens_sentence = self.phrases.sentence_starts, self.phrases.opens_sentence
        self.sentence_of = partial(sentence_around, self.bounds)

    @cached_property
    def apostrophe(self) -> str:
        """The apostrophe that the text mostly uses; without any, the one that goes with its quotes."""
        used = _APOSTROPHE.findall(self.text) + [word[0] for word in self.words if word in ("'s", "’s")]
        is_curly = used.count("’") > used.count("'") if used else "“" in self.text or "‘" in self.text
        return "’" if is_curly else "'"

    def is_glued(self, index: int) -> bool:
        """Whether no space stands before the word at `index`."""
        return 0 < index < len(self.words) and self.offsets[index - 1][1] == self.offsets[index][0]

    def said_again(self, span: Span, entity: NamedCluster) -> dict[int, str]:
        """The words to change, by index, where the name at `span` is repeated: "A dog" becomes "the dog"."""
        first, word = span.first, self.words[span.first]
        changed = {} if self._keeps_case(entity) else {first: word.lower()}
        if entity.name.kind is Kind.DESCRIPTION and first < span.last and self.words[first + 1] not in ("of", "-"):
            changed |= self._made_definite(entity.name.core)
        inner = range(first + 1, entity.name.core.last)
        return changed | {index: "" for index in inner if self.words[index] in _DROPPED}

    def _made_definite(self, core: Span) -> dict[int, str]:
        """Gives "the dog" for "a dog", "the two men" for "two men", and "the drivers" for "about 600 drivers"."""
        syntax, word, head = self.phrases.syntax, self.words[core.first].lower(), self.phrases.head(core)
        if word in _DEFINITE:
            return {core.first: _DEFINITE[word]}
        number = syntax.dependent(head, "nummod")
        if number is None or not core.first <= number < head or syntax.dependents(head, "det", "nmod:poss", "conj"):
            return {}
        if core.first == number:
            return {number: f"the {word}"}
        return dict.fromkeys(range(core.first, number), "") | {number: "the"}

    def _keeps_case(self, entity: NamedCluster) -> bool:
        """Whether the name's first word is spelt as it would be inside a sentence."""
        core = entity.name.core
        phrase = entity.words_of(core)
        if not phrase[0].istitle() or phrase[0] == "I":
            return True
        if self.phrases.tags[core.first] in ("DT", "PRP$") and entity.name.kind is not Kind.PROPER:
            return False
        # "The Hague" keeps its capital if any mention has it inside a sentence.
        same = (one.core.first for one in entity.mentions if entity.words_of(one.core) == phrase)
        is_title = entity.name.kind is Kind.PROPER and phrase[0] not in ("The", "Both", "These", "Those")
        return is_title or any(map(self.phrases.has_own_capital, same))

    def is_case_in_doubt(self, span: Span, entity: NamedCluster) -> bool:
        """Whether a guess cannot tell if the name keeps its capital, as "Google staff" does and "Dogs" does not."""
        if not self.phrases.is_capital_in_doubt(span.first):
            return False
        word, *rest = entity.words_of(span)
        if rest and rest[0].isalpha() and not self.phrases.is_function_word(span.first + 1):
            return rest[0].islower() and entity.name.kind is not Kind.PROPER
        is_many = is_plural(word.lower()) and not entity.pronouns.isdisjoint(pronouns.PLURAL)
        return is_many and COORDINATORS.isdisjoint(rest)

    def as_opening(self, name: str) -> str:
        """`name` as it opens a sentence. Code, handles and names that the text never capitalises keep their case."""
        first = _FIRST_WORD.match(name)
        is_fixed = first is not None and (first[0] in self._never_capitalised or _IDENTIFIER.search(first[0]))
        # Beside code, a lone word that never has a capital is a program: "npm".
        is_program = self._has_code and name.isalpha() and not is_plural(name) and name.title() not in self._all_words
        return name if is_fixed or is_program else with_capital(name)

    def possessive(self, name: str, entity: NamedCluster) -> str | None:
        """`name` with its possessive marker: Mara's, James's, the twins', McDonald's. None if it can take none."""
        core, phrase = entity.name.core, entity.words_of(entity.name.core)
        last = phrase[-1]
        # The marker would be read as the last word's alone: "the man with a dog's hat".
        has_phrase = entity.name.kind is not Kind.PROPER and self.phrases.without_phrases(core) != core
        is_guessed = self.phrases.syntax.is_guessed
        has_phrase = has_phrase or (is_guessed and self.phrases.tags[core.last].startswith("VB"))  # an unseen clause
        if has_phrase or last in ('"', "”", ")") or ("," in phrase and not COORDINATORS.isdisjoint(phrase)):
            return None
        if name.lower().endswith(("'s", "’s", "s'", "s’")):
            return name
        is_person = is_capitalised(last) and not entity.pronouns.isdisjoint(pronouns.GENDERED)
        is_one = is_person or (len(phrase) > 2 and phrase[-2] in COORDINATORS and is_capitalised(last))
        is_many = self.phrases.tags[core.last] in ("NNS", "NNPS") or (name.startswith("the ") and is_plural(last))
        is_many = is_many or (is_guessed and is_plural(last) and not entity.pronouns.isdisjoint(pronouns.PLURAL))
        ends_in_plural = name.endswith("s") and is_many and not is_one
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
        found = {word[1:-1] for word in filter(is_code, self._all_words)} - DETERMINERS
        starts = [start for start in self.bounds[:-1] if start + 1 < len(self.words) and self.words[start].islower()]
        if 2 * len(starts) < len(self.bounds) - 1:
            subjects = (one for one in starts if self.phrases.tags[one + 1] == "VBZ")
            found |= {self.words[one] for one in subjects if not self.phrases.is_function_word(one)}
        return found


def with_capital(name: str) -> str:
    """`name` as it opens a sentence. "iPhone" stays."""
    for index, character in enumerate(name):
        if not is_punctuation(character):
            return name if is_capitalised(name[index:]) else name[:index] + character.title() + name[index + 1 :]
    return name
