"""Proper names: where a parse shows them, their parts, and which may be short for which."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from coref_ext.document import Document, Span
from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.lang.en.word_classes import FUNCTION_WORDS
from coref_ext.text.lang.word_lists import word_set
from coref_ext.text.syntax import Syntax
from coref_ext.text.words import find_words, places_of

_LABEL_WORDS = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_PLURAL = re.compile(r"[^aeious]s$")
_HUMP = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")
_DEFINERS = word_set("( hereinafter hereafter")
_DEFINING = r"(?:herein\w*|hereafter|referred|to|as|called|known|the|,) "
_DEFINITION = re.compile(rf'(\S+ (?:{_DEFINING})*["“] |herein\w* (?:{_DEFINING})*)((?:[A-Z]\S* ){{1,4}})["”),.]')
_LONGEST_NAME = 10
_INSIDE = ("flat", "compound", "amod", "nmod:desc", "det")  # relations within a name
_MODIFIERS = word_set("DT PRP$ POS JJ JJR JJS NN NNS NNP NNPS CD HYPH SYM UH")
_AFTER_NAME = lexicon.GENERATIONS | lexicon.HONOURS | {"the"}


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


@lru_cache(maxsize=4096)
def _form(written: tuple[str, ...]) -> NameForm:
    words = [plain for word in written if (plain := word.casefold().replace("’", "'").strip(".,-@"))] or list(written)
    words[-1] = words[-1].removesuffix("'s") or words[-1]
    title = suffix = ""
    while len(words) > 1 and words[0] in lexicon.TITLES and words[1] != "of":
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


def find_names(document: Document) -> Iterator[Span]:
    """Each run of proper nouns that makes one phrase, with its titles: "Acme Chairman Piet van Dam"."""
    syntax, words = Syntax.of(document), document.words
    votes: dict[str, int] = defaultdict(int)  # a word that is mostly a proper noun is always one
    capitals = [index for index, word in enumerate(words) if not word.islower() and word[:1].isalpha()]
    capitals = [index for index in capitals if not words[index][:2].islower()]
    proper = {index for index in capitals if _is_proper(syntax, index)}
    for index in capitals:
        votes[words[index]] += 1 if index in proper else -1
    starts, runs, counts = set(document.sentence_bounds), list[Span](), Counter(words)
    for index in capitals:
        is_common = index in starts and counts[words[index].lower()] > counts[words[index]]
        is_modifier = is_common and syntax.tags[index + 1 : index + 2] == ["NNP"]
        is_modifier = is_modifier and not syntax.dependents(index, "flat")
        is_greeting = index in starts and words[index].lower() in lexicon.HAILS
        if is_greeting or (is_modifier and _plain(words[index]) not in lexicon.TITLES):
            continue  # "Hey Ann", "Poor Ann"
        if runs and index - runs[-1].last < 4 and index not in starts and _continues(syntax, runs[-1], index):
            runs[-1] = Span(runs[-1].first, index)
        elif index in proper or votes[words[index]] >= 0 or _plain(words[index]) in lexicon.TITLES:
            runs.append(Span(index, index))
    return (run for run in runs if run.last - run.first < _LONGEST_NAME and len(document.text_of(run)) > 1)


def _is_proper(syntax: Syntax, index: int) -> bool:
    """Whether the word is a proper noun. The tagger takes some rare names for function words."""
    word, tag = syntax.words[index].lower(), syntax.tags[index]
    may_be_slip = tag in ("DT", "IN", "PRP", "PRP$")
    slipped = may_be_slip and not (word in FUNCTION_WORDS or is_pronoun(word) or _PLURAL.search(word))
    return tag.startswith("NNP") or (slipped and word.isalpha())


def _plain(word: str) -> str:
    return word.lower().rstrip(".")


def _continues(syntax: Syntax, run: Span, index: int) -> bool:
    between, word, last = (
        syntax.words[run.last + 1 : index],
        _plain(syntax.words[index]),
        _plain(syntax.words[run.last]),
    )
    if word in lexicon.LEGAL_FORMS or word in ("jr", "sr"):
        return between in ([], [","], ["&"])
    if between == ["the"]:
        return word in lexicon.BYNAMES
    is_flat = syntax.relations[index] == "flat" and run.first <= syntax.heads[index] <= run.last
    if not (is_flat or syntax.tags[index].startswith("NN")):
        return False
    if between in ([], ["."]) and (last in lexicon.TITLES or len(last) == 1):
        return True
    if between:
        return between in (["-"], ["&"]) or lexicon.NAME_PARTICLES.issuperset({*between} - {"-"})
    # Two names may meet by chance, each with its own place in the tree: "After Troy Helen went home".
    one, other = _top(syntax, run.last, run.first), _top(syntax, index, run.first)
    is_one = syntax.relations[one] in (syntax.relations[other], "mark", "case", "det")  # no name is a function word
    return is_one and syntax.words[index] != syntax.words[run.first]


def _top(syntax: Syntax, word: int, first: int) -> int:
    """The highest word of the name that `word` is a part of, going no further back than `first`."""
    while syntax.relations[word] in _INSIDE and syntax.heads[word] >= first:
        word = syntax.heads[word]
    return word


def after_titles(syntax: Syntax, name: Span) -> int:
    """Where a person's own name starts: at "Hugh" in "Acme Chief Executive Hugh Marlow"."""
    for index in range(name.last - 1, name.first - 1, -1):
        word, rest = _plain(syntax.words[index]), index + 1 + (syntax.words[index + 1] == ".")
        is_listed = word in lexicon.TITLES and (word != "st" or index == name.first)  # not "Oliver St. John"
        is_noun = syntax.tags[index] == "NN" and index > name.first and syntax.words[index][0].isupper()
        if rest <= name.last and (is_listed or is_noun or syntax.relations[index] == "nmod:desc"):
            following = _plain(syntax.words[rest])
            if following[:1].isalpha() and following not in _AFTER_NAME:
                return rest
    return name.first


def is_head(syntax: Syntax, mention: Span, name: Span) -> bool:
    """Whether `mention` means whoever has the `name` in it: "my friend Ann", but not "Ann's dog" or "Tom and Ann"."""
    before, after = syntax.tags[mention.first : name.first], syntax.tags[name.last + 1 : mention.last + 1]
    is_indefinite = syntax.words[mention.first].lower() in ("a", "an")  # "a Ford" is any of them
    if after in ([], ["POS"]) and _MODIFIERS.issuperset(before) and not is_indefinite:
        return True
    head = syntax.head_of(mention)
    is_list = any(one <= mention.last for one in syntax.dependents(head, "conj"))
    if is_list or (after[1:] and after[0] == "POS") or (after and after[0].startswith(("NN", "CC"))):
        return False
    if name.first <= head <= name.last:
        return not is_indefinite or _plain(syntax.words[name.first]) in lexicon.TITLES
    if syntax.tags[head].startswith("NNP") and _plain(syntax.words[head]) not in lexicon.TITLES:
        return False  # "Paris, France"
    own = syntax.head_of(name)
    is_apposed = syntax.heads[own] == head and syntax.relations[own] in ("appos", "flat")
    return head < name.first and (is_apposed or syntax.words[name.first - 1] in lexicon.NAMING)


def whole_name(syntax: Syntax, mention: Span, name: Span) -> Span:
    """`name` with the rest of its mention's capitals and numbers: "Spanish Civil War", "Bank of England", "Room 9"."""

    def reach(edge: int, step: int, limit: int) -> int:
        for index in range(edge + step, limit + step, step):
            word, tag = syntax.words[index], syntax.tags[index]
            if (word[:1].isupper() and tag[:2] in ("NN", "JJ")) or (tag == "CD" and index == edge + step):
                edge = index
            elif word not in ("of", "the", "and", "-") and not (step < 0 and tag in ("IN", "POS")):
                break
        return edge

    return Span(reach(name.first, -1, mention.first), reach(name.last, 1, mention.last))


def find_definitions(words: Sequence[str]) -> Iterator[tuple[int, Span]]:
    """Each defined term, as in `Acme (the "Seller")`, after the place where its definition opens."""
    done = 0
    for index in places_of(_DEFINERS, words):
        if index >= done and (match := _DEFINITION.match(" ".join(words[index : index + 16]))):
            first = index + match[1].count(" ")
            done = first + match[2].count(" ")
            yield index - (words[index - 1] in (",", "(")), Span(first, done - 1)


def titles_agree(one: str, other: str) -> bool:
    """Whether one person may bear both titles at once. Either may be none."""
    if one == other or not one or not other:
        return True
    genders = {lexicon.TITLE_GENDERS.get(title) for title in (one, other)} - {None}
    return len(genders) < 2 and not lexicon.SOLE_TITLES.issuperset((one, other))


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
