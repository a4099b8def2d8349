"""Names across documents: what counts as one, how two are related, and the keys under which an index finds them."""

import re
import unicodedata
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.lang.en.proper_names import NameForm, are_alike, is_pet_form
from coref_ext.text.lang.en.word_classes import FUNCTION_WORDS

_WORD = re.compile(r"[^\W_]+(?:['.][^\W_]+)*[+#]*")
# In lower case, but part of a name: "People 's Republic", "Naqsh-e Jahan", "117th Congress".
_ENDING = re.compile(r" 's\b|(?<=\w)-[a-z]+\b(?= [A-Z])|(?<=\d)(?:st|nd|rd|th)(?= [A-Z])")
_SYLLABLE = re.compile(r"(?<=[a-z] )([A-Z][a-z]{1,5}) ?- ?([a-z]{1,5})$")  # "Ban Ki-moon"
_ACCENT = re.compile(r"[\u0300-\u036f]")
_KEPT_WHOLE = re.compile(r"[ivx]+|\d+|us|uk")  # in an acronym: "WWII", "USPS"
_ARTICLE = re.compile(r"^the\s+(?=\S)", re.IGNORECASE)
_NUMBERED_SPEAKER = re.compile(r"(?:speaker|spk)[\W_]*\w{1,2}", re.IGNORECASE)
_LEGAL_FORMS = {form.replace(".", "") for form in lexicon.LEGAL_FORMS} | {"incorporated", "limited", "corporation"}
# The countries that have unlike names in English. The first of each line stands for the others.
_COUNTRY_NAMES = """united states, united states of america, america, us, usa
    united kingdom, great britain, britain, uk
    soviet union, ussr
    netherlands, holland
    myanmar, burma
    czechia, czech republic"""
_COUNTRIES = {
    tuple(name.split()): line.split(",")[0].split() for line in _COUNTRY_NAMES.splitlines() for name in line.split(",")
}
_LINKING = FUNCTION_WORDS | lexicon.NAME_PARTICLES | {"y", "et"}  # a name may have these in lower case
_LONGEST = 12  # words
_CACHED = 50_000


class Relation(IntEnum):
    """How two names are related. A greater one is closer."""

    CLASH = -1  # two people: "Mara Lopez" and "Juan Lopez"
    NONE = 0
    END = 1  # "the Museum", "the British Museum"
    START = 2  # "Acme", "Acme Robotics"
    FIRST_NAME = 3
    SURNAME = 4
    ACRONYM = 5
    VARIANT = 6  # "Liz Hale", "E. Hale", "Elizabeth Ann Hale"
    SAME = 7  # but for case, accents, punctuation, "the", "Inc." or a title


class Name(NamedTuple):
    """A name in lower case. `form` is how it reads if it is a person's."""

    words: tuple[str, ...]
    form: NameForm
    is_capitals: bool
    is_complete: bool  # it ends in "Inc." or the like, so it is no short form
    is_qualified: bool  # by common words, as "southern Spain" is: it is neither short for another, nor long

    @property
    def key(self) -> str:
        """The same for all its spellings."""
        return " ".join(self.words)

    @property
    def acronyms(self) -> set[str]:
        """Its initials, with and without those of words like "of"."""
        spellings = self.words, [word for word in self.words if word not in _LINKING]
        initials = ([word if _KEPT_WHOLE.fullmatch(word) else word[0] for word in words] for words in spellings)
        return {"".join(letters) for letters in initials if len(letters) > 1}


def without_article(text: str) -> str:
    """ "The Acme Group" gives "Acme Group"."""
    return _ARTICLE.sub("", text)


@lru_cache(maxsize=_CACHED)
def parse(text: str) -> Name:
    """The name that `text` spells."""
    plain = _ACCENT.sub("", unicodedata.normalize("NFKD", without_article(text))).replace("’", "'")
    plain = _SYLLABLE.sub(r"\1\2", plain)
    written = _WORD.findall(plain.replace("&", " and ").removesuffix("'s")) or [ascii(text)]
    words = [word.casefold().replace(".", "").replace("isation", "ization") for word in written]
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    is_qualified = not plain.islower() and any(map(_is_common, plain.split()))
    spelt = tuple(_COUNTRIES.get(tuple(words), words))
    return Name(spelt, NameForm.of(words), plain.isupper(), len(words) < len(written), is_qualified)


def _is_common(word: str) -> bool:
    return word.islower() and word.isalpha() and word not in _LINKING


@lru_cache(maxsize=_CACHED)
def is_proper(text: str) -> bool:
    """Whether `text` is written as a proper name. Dates, titles and labels like "Speaker 2" name no one thing."""
    bare = without_article(text)
    if bare.islower() or (is_pronoun(bare) and not (bare.isupper() and len(bare) > 1)):
        return False
    written, name = _WORD.findall(_ENDING.sub("", _SYLLABLE.sub(r"\1", bare).replace("’", "'"))), parse(text)
    if not 0 < len(written) <= _LONGEST or written[-1].islower() or bare.lower() == bare or len(bare) < 2:
        return False
    if any(word.islower() and word not in _LINKING for word in written):
        return False
    if written[0] in FUNCTION_WORDS:  # "our Republic"
        return False
    is_date = all(word in lexicon.CALENDAR or word[0].isdigit() or word in _LINKING for word in name.words)
    is_date = is_date and not (bare.isupper() and len(written) == 1)  # "US", "3M"
    return not (is_date or name.form.is_title or _NUMBERED_SPEAKER.fullmatch(bare))


@lru_cache(maxsize=_CACHED)
def relation(one: str, other: str, is_person: bool) -> Relation:
    """How two names are related, where at least one `is_person`'s or neither is."""
    short, long = sorted((parse(one), parse(other)), key=lambda name: len(name.words))
    if "".join(short.words) == "".join(long.words):
        return Relation.SAME
    if short.is_qualified or long.is_qualified:
        return Relation.NONE
    if short.is_capitals and short.key in long.acronyms:
        return Relation.ACRONYM
    if is_person:
        return _between_people(*sorted((short.form, long.form), key=lambda form: len(form.words)))
    size = len(short.words)
    if short.words == long.words[:size]:
        return Relation.START
    return Relation.END if short.words == long.words[-size:] else Relation.NONE


def extends(long: str, short: str) -> bool:
    """Whether a thing's name says more than another: "Leeds Legal Aid" or "Legal Aid Inc.", and "Legal Aid"."""
    one, other = parse(long), parse(short)
    if (found := relation(long, short, False)) is Relation.SAME:
        return one.is_complete and not other.is_complete
    return found in (Relation.START, Relation.END) and len(one.words) > len(other.words) and not other.is_complete


def are_siblings(one: str, other: str) -> bool:
    """Whether two names of several words differ in just one, as "North Korea" and "South Korea" do."""
    first, second = parse(one).words, parse(other).words
    if len(first) != len(second) or len(first) < 2:
        return False
    unlike = [sorted(pair, key=len) for pair in zip(first, second, strict=True) if pair[0] != pair[1]]
    return len(unlike) == 1 and not abbreviates(*unlike[0])


def abbreviates(short: str, long: str) -> bool:
    """Whether one key could stand for another, as "calif" and "ca" do for "california"."""
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)


def _between_people(short: NameForm, long: NameForm) -> Relation:
    if len(short.words) == 1:
        if short.words[0] not in (long.words[0], long.words[-1]):
            return Relation.NONE
        if len(long.words) > 1 and short.words[0] != long.words[-1] and short.title in (lexicon.MR, lexicon.MRS):
            return Relation.NONE  # "Mr. James" is no short form of "James Hale"
        if not are_alike(short, long):
            return Relation.CLASH
        if short.words[0] != long.words[-1]:
            return Relation.FIRST_NAME
        return Relation.SAME if len(long.words) == 1 and short.suffix == long.suffix else Relation.SURNAME
    if short.suffix and long.suffix and short.suffix != long.suffix:
        return Relation.CLASH
    if short.words == long.words:
        return Relation.SAME if short.suffix == long.suffix else Relation.SURNAME
    if short.words[-1] != long.words[-1]:
        if short.words == long.words[: len(short.words)]:
            return Relation.START
        return Relation.CLASH if short.words[0] == long.words[0] else Relation.NONE
    if short.words == long.words[-len(short.words) :]:
        return Relation.END
    middle = iter(long.words[1:-1])
    has_middle = all(any(_may_be(word, full) for full in middle) for word in short.words[1:-1])
    first, other = short.words[0], long.words[0]
    has_first = _may_be(first, other) or is_pet_form(NameForm("", (first,)), NameForm("", (other,)))
    return Relation.VARIANT if has_first and has_middle else Relation.CLASH


def _may_be(one: str, other: str) -> bool:
    return one == other or one == other[0] or other == one[0]


@lru_cache(maxsize=_CACHED)
def index_keys(text: str, is_person: bool) -> tuple[str, ...]:
    """The keys to file an entity under: "=" and its name, "~" and each short form, "^" and a pet form's stem."""
    wholes, parts, stems = _pieces(text, is_person)
    return *(f"={whole}" for whole in wholes), *(f"~{part}" for part in parts), *stems


@lru_cache(maxsize=_CACHED)
def search_keys(text: str, is_person: bool) -> tuple[list[str], list[str]]:
    """The keys of the entities that have this name or a longer form of it, and then of those with a shorter."""
    wholes, parts, stems = _pieces(text, is_person)
    return [sign + whole for sign in "=~" for whole in wholes] + stems, [f"={part}" for part in parts]


@lru_cache(maxsize=1000)
def _pieces(text: str, is_person: bool) -> tuple[list[str], list[str], list[str]]:
    name = parse(text)
    wholes = sorted({"".join(name.words), "".join(name.form.words)})
    words = name.form.words if is_person else name.words
    if len(words) == 1 or name.is_qualified:
        return wholes, [], []
    parts = {words[0], words[-1], "".join(words[:2]), "".join(words[-2:])}
    parts |= {words[0][0] + words[-1]} if is_person else {"".join(words[:3]), *name.acronyms}
    if is_person and len(words) > 2:
        parts |= name.acronyms  # "JFK"
    stems = [f"^{lexicon.PET_FORMS.get(words[0], words[0][:3])} {words[-1]}"] if is_person else []
    return wholes, sorted(parts.difference(wholes)), stems
