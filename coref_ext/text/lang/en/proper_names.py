"""Finds the proper names of a text by their capitals, and the name at the head of a mention."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from coref_ext.document import Document, Span
from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.lang.en.pronouns import is_pronoun, is_reflexive
from coref_ext.text.lang.en.word_classes import AUXILIARIES, CONJUNCTIONS, FUNCTION_WORDS, PREPOSITIONS, RELATIVES
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.words import find_words

POSSESSIVE = word_set("'s ’s ' ’ s")  # the last has lost its apostrophe to an encoding
_NOT_BEFORE_HEAD = PREPOSITIONS | CONJUNCTIONS | AUXILIARIES | RELATIVES | word_set("& that ; : ( — --")
_AFTER_HEAD = PREPOSITIONS | RELATIVES | word_set(", ( [ that — -- – -LRB-")
_LABEL_WORDS = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_HUMP = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")
_LONGEST_NAME = 8


class NameForm(NamedTuple):
    """A name in its parts, in lower case: "Mr. John Hale" is ("mr", ("john", "hale"))."""

    title: str
    words: tuple[str, ...]
    suffix: str = ""  # "jr", or what follows "of"

    @classmethod
    def of(cls, words: Sequence[str]) -> "NameForm":
        """Parses the words of a name."""
        return _form(tuple(words))

    @classmethod
    def of_label(cls, label: str) -> list["NameForm"]:
        """How the text may spell a name that comes from outside it: "Dr. Ana Ruiz", "ana_ruiz", "AnaRuiz"."""
        tokens = [label] if label.isalnum() else [label[start:end] for start, end in find_words(label)]
        splits = tokens, _LABEL_WORDS.findall(_HUMP.sub(" ", label))
        trimmed = (words[1:] if words[1:] and words[0].lower() == "the" else words for words in splits)
        return list(dict.fromkeys(cls.of(words or [label]) for words in trimmed))

    @property
    def gender(self) -> Gender | None:
        """The gender that the title shows, if any."""
        return lexicon.TITLE_GENDERS.get(self.title or (self.words[0] if self.is_title else ""))

    @property
    def is_title(self) -> bool:
        """Whether it is a title and no more: "Father", "Mr. President", "Duke of York"."""
        return len(self.words) == 1 and self.words[0] in lexicon.FORMS_OF_ADDRESS and self.title not in ("mrs", "miss")

    @property
    def is_impersonal(self) -> bool:
        """Whether it ends as a place's or an organisation's name does: "Hale Street", "Acme Inc."."""
        return not self.title and len(self.words) > 1 and self.words[-1] in lexicon.PLACES_AND_BODIES


@lru_cache(maxsize=4096)
def _form(written: tuple[str, ...]) -> NameForm:
    words = [plain for word in written if (plain := word.casefold().replace("’", "'").strip(".,-@"))] or list(written)
    words[-1] = words[-1].removesuffix("'s") or words[-1]
    title = suffix = ""
    while len(words) > 1 and words[0] in lexicon.TITLES:
        title = words.pop(0)
    while len(words) > 1 and words[-1] in lexicon.HONOURS:
        words.pop()
    if "of" in words[1:]:
        cut = words.index("of", 1)
        words, suffix = words[:cut], " ".join(word for word in words[cut + 1 :] if word != "the")
    elif len(words) > 1 and words[-1] in lexicon.GENERATIONS:
        suffix = words.pop()
        words = words[:-1] if words[1:] and words[-1] == "the" else words
    return NameForm(lexicon.SHORT_TITLES.get(title, title), tuple(words), suffix)


class Run(NamedTuple):
    """Adjacent words with capitals."""

    span: Span
    is_doubtful: bool  # the first word has shown its capital only where any word would have one


def find_runs(document: Document) -> Iterator[Run]:
    """The runs of capitalised words that may be proper names, in order."""
    words, starts = document.words, set(document.sentence_bounds)
    counts = Counter(words)
    capitals = {word for word in counts if _may_be_name(word)}
    places = [index for index, word in enumerate(words) if word in capitals]
    first = {index for index in places if index in starts or not _is_inside(words[index - 1])}
    inside = Counter(words[index] for index in places if index not in first)

    def is_name_word(index: int) -> bool:
        word, lowered = words[index], words[index].lower()
        if _is_title(word):
            return True
        if index not in first:
            return lowered not in ("dear", "poor", "oh", "hey", "hi", "hello")
        if lowered in lexicon.OPENERS:
            return lowered in lexicon.ALSO_NAMES and word in inside
        return counts[lowered] <= 2 * inside[word] or "".join(words[index + 1 : index + 2]) in inside

    spans: list[Span] = []
    for index in filter(is_name_word, places):
        if spans and index not in starts and _continues(words, spans[-1], index, capitals):
            spans[-1] = Span(spans[-1].first, index)
        else:
            spans.append(Span(index, index))
    for span in spans:
        word = words[span.first]
        is_title = _is_title(word)
        is_doubtful = span.first in first and word not in inside and word[1:].islower() and not is_title
        if span.last - span.first < _LONGEST_NAME and not (span.first == span.last and is_title and word[-1] == "."):
            yield Run(span, is_doubtful or (span.first == span.last and word.lower() in lexicon.CALENDAR))


def _is_title(word: str) -> bool:
    return word.lower().rstrip(".") in lexicon.TITLES


def _may_be_name(word: str) -> bool:
    if not word[:1].isupper() or len(word) == 1 or is_pronoun(word.replace("’", "'").split("'")[0]):
        return False
    lowered = word.lower()
    return lowered not in FUNCTION_WORDS or lowered in lexicon.ALSO_NAMES or word in ("US", "WHO")


def _is_inside(before: str) -> bool:
    """Whether a word after this one has no need of a capital."""
    return before[-1:].isalnum() or before in (",", ";", "&") or (before[-1:] == "." and before[:1].isupper())


def _continues(words: Sequence[str], run: Span, index: int, capitals: set[str]) -> bool:
    between = words[run.last + 1 : min(index, run.last + 4)]
    if not between and words[index] in words[max(run.first, index - _LONGEST_NAME) : index]:
        return False  # a caption or a call repeats the name
    follows_title = _is_title(words[run.last])
    if between:
        is_initial = len(between) == 1 and len(between[0]) == 1 and between[0].isupper() and between != ["I"]
        is_joint = between in (["-"], ["&"]) or (between == ["."] and follows_title)
        is_joint = is_joint or (between == ["the"] and words[index].lower() in lexicon.BYNAMES)
        return is_initial or is_joint or (len(between) < 3 and lexicon.NAME_PARTICLES.issuperset(between))
    # A title starts a name, unless it ends one: "Labour Senator Hale", "the Red Queen".
    return follows_title or not (_is_title(words[index]) and "".join(words[index + 1 : index + 2]) in capitals)


def is_head(words: Sequence[str], mention: Span, name: Span) -> bool:
    """Whether `mention` refers to whoever has the `name` inside it: "poor Ann", but not "Ann's dog"."""
    before, after = words[mention.first : name.first], words[name.last + 1 : mention.last + 1]
    if before:
        lowered = [word.lower() for word in before]
        is_list = "," in before and (before[-1] != "," or any(word[:1].isupper() for word in before[1:]))
        is_list = is_list or (before[-1] == "," and (len(before) == 2 or bool(after)))
        if before[-1][:1].isupper() and not after and NameForm.of(words[name.first : name.last + 1]).title:
            return "and" not in lowered  # "Bank of England Governor Ann Hale"
        if is_list or not _NOT_BEFORE_HEAD.isdisjoint(lowered) or before[-1] == "-":
            return False
        if lowered[0] in ("a", "an") and lowered[-1] not in lexicon.NAMING and before[-1] != ",":
            return NameForm.of(words[name.first : name.last + 1]).title != ""
    if not after or (len(after) == 1 and (after[0] in POSSESSIVE or is_reflexive(after[0]) or after[0] in ".,")):
        return True
    if after[0] == "of" and any(one.lower() in lexicon.TITLES and two.istitle() for one, two in pairwise(after[2:])):
        return False
    is_list = after[0] == "," and after[1][:1].isupper() and ("and" in after or "or" in after)
    return after[0] in _AFTER_HEAD and not is_list


def with_complement(words: Sequence[str], mention: Span, name: Span) -> Span:
    """`name`, and the rest of one like "Bank of England"."""
    rest = words[name.last + 1 : mention.last + 1]
    if not rest or rest[0] != "of":
        return name
    length = 0
    for place, word in enumerate(rest, start=1):
        if word[:1].isupper():
            length = place
        elif word not in ("of", "the", "and", "-"):
            break
    return Span(name.first, name.last + length)


def titles_agree(one: str, other: str) -> bool:
    """Whether one person may bear both titles at once. Either may be none."""
    if one == other or not one or not other:
        return True
    genders = {lexicon.TITLE_GENDERS.get(title) for title in (one, other)} - {None}
    return len(genders) < 2 and (one in lexicon.OFFICES or other in lexicon.OFFICES)


def are_alike(one: NameForm, other: NameForm, is_same: Callable[[str, str], bool] = str.__eq__) -> bool:
    """Whether one name could be short for the other: by its words, or by its initials."""
    if not titles_agree(one.title, other.title) or (one.suffix and other.suffix and one.suffix != other.suffix):
        return False
    if (one.words[0] in lexicon.DEPUTIES) != (other.words[0] in lexicon.DEPUTIES):
        return False
    short, long = sorted(([*form.words, *form.suffix.split()] for form in (one, other)), key=len)
    letters = iter("".join(word[0] for word in long))
    if len(short) == 1 < len(long) and len(short[0]) > 1 and all(one in letters for one in short[0].replace(".", "")):
        return True
    return all(any(is_same(word.replace(".", ""), full.replace(".", "")) for full in long) for word in short)


def is_pet_form(one: NameForm, other: NameForm) -> bool:
    """Whether they differ only as "Liz" and "Elizabeth Hale" do."""
    first, second = one.words[0], other.words[0]
    return first != second and _is_same_word(first, second) and are_alike(one, other, _is_same_word)


def _is_same_word(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    stem = short.removesuffix("ie").removesuffix("y")
    is_pet = lexicon.PET_FORMS.get(one, -1) == lexicon.PET_FORMS.get(other)
    return short == long or is_pet or (len(stem) > 2 and long.startswith(stem) and long != short + "s")
