"""Which name forms are one character's: "Emma", "Emma Woodhouse" and "Miss Woodhouse", but not "Mr. Woodhouse"."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import chain

from coref_ext.entities.grouping import Name
from coref_ext.entities.mentions import MentionTable
from coref_ext.entities.names.mentions import Usage
from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.lang.en.proper_names import NameForm, is_pet_form, titles_agree

_MOST_NAMESAKES = 40  # a word shared by more characters than this identifies none
_CLEAR = 0.7  # pronouns' worth of links, to show a gender
HABIT = 4  # uses of a form, to show that the text keeps to it
_DOMINANT = 5  # so many times the mentions of every rival, and a short form is taken to mean this character


@dataclass(eq=False)
class Character:
    """Someone or something that the text names, with every form of that name."""

    usages: list[Usage] = field(default_factory=list)
    given: Name | None = None  # a speaker, or one of the user's cast
    is_person: bool = False
    rules: dict[NameForm, str] = field(default_factory=dict)  # the rule that gave it each form

    @property
    def forms(self) -> list[NameForm]:
        """The forms of its name."""
        return [usage.form for usage in self.usages]

    @property
    def count(self) -> int:
        """How often the text names it."""
        return sum(len(usage.occurrences) for usage in self.usages)

    @property
    def narrated(self) -> int:
        """How often the text names it outside quotations."""
        return sum(usage.narrated for usage in self.usages)

    @property
    def is_epithet(self) -> bool:
        """Whether it goes only by names like "the Doctor", and so may have another."""
        return all(usage.takes_article for usage in self.usages)

    @property
    def pronouns(self) -> list[float]:
        """For each gender, the summed probability of the pronouns' links to its names."""
        return list(map(sum, zip(*(usage.pronouns for usage in self.usages), strict=True)))

    @property
    def titled_gender(self) -> Gender | None:
        """The gender that a title like "Mrs." shows."""
        return next((form.gender for form in self.forms if form.gender is not None), None)

    @property
    def gender(self) -> Gender | None:
        """The gender that its title shows, or else its pronouns, if they are clear."""
        titled = self.titled_gender
        return _clear_gender(self.pronouns) if titled is None else titled


def _clear_gender(pronouns: list[float]) -> Gender | None:
    male, female = pronouns[:2]
    if max(male, female) < max(_CLEAR, 3 * min(male, female)):
        return None
    return Gender.MALE if male > female else Gender.FEMALE


class CharacterIndex:
    """Sorts name forms into characters. `of[form]` has several where they share it, as a family does a surname."""

    def __init__(self, table: MentionTable, usages: dict[NameForm, Usage]) -> None:
        self._table, self._usages = table, usages
        self.of: dict[NameForm, list[Character]] = {}
        self.speakers: dict[str, Character] = {}
        self._by_word: dict[str, dict[Character, None]] = defaultdict(dict)
        self._by_pet_form: dict[int | None, dict[Character, None]] = defaultdict(dict)
        self._titles: dict[str, set[str]] = defaultdict(set)
        for form in usages:
            self._titles[form.words[-1]].add(form.title)
        self._add_given()
        names = [usage for form, usage in usages.items() if form not in self.of and not usage.stands_for]
        rest = [usage for usage in names if not usage.form.is_title]
        first_names = {form.words[0] for form in (*usages, *self.of) if len(form.words) > 1}
        for usage in sorted(rest, key=lambda usage: _order(usage, first_names)):
            self._place(usage)
        for form, term in usages.items():
            if form not in self.of and term.stands_for and len(party := self.of.get(term.stands_for.form, [])) == 1:
                self.of[form] = party
                self._attach(party[0], term, "short_form")
        self._place_titles([usage for usage in names if usage.form.is_title])

    def _place_titles(self, usages: list[Usage]) -> None:
        """A title like "the Queen" is a name where no queen has another. "Father" changes with the speaker."""
        borne: Counter[str] = Counter()
        for form, usage in self._usages.items():
            borne[form.title] += len(usage.occurrences)
        for usage in sorted(usages, key=lambda usage: len(usage.form.suffix), reverse=True):
            word = usage.form.words[0]
            is_borne = _DOMINANT * borne[lexicon.SHORT_TITLES.get(word, word)] > len(usage.occurrences)
            if usage.takes_article and usage.is_person and not is_borne and word not in lexicon.SOLE_KIN:
                self._place(usage)

    def _add_given(self) -> None:
        document = self._table.document
        for name, aliases in document.cast or []:
            character = Character(given=Name(name, aliases=aliases), is_person=True)
            for form in dict.fromkeys(chain(*map(NameForm.of_label, (name, *aliases)))):
                self._give(character, form)
        cast = {form: list(characters) for form, characters in self.of.items()}
        for label in filter(None, dict.fromkeys(document.speakers or [])):
            forms = NameForm.of_label(label)
            known = next((cast[form][0] for form in forms if len(cast.get(form, ())) == 1), None)
            self.speakers[label] = known or Character(given=Name(label), is_person=True)
            for form in () if known else forms:
                self._give(self.speakers[label], form)

    def _give(self, character: Character, form: NameForm) -> None:
        self.of.setdefault(form, []).append(character)
        if form.words[0] in lexicon.PET_FORMS:
            self._by_pet_form[lexicon.PET_FORMS[form.words[0]]][character] = None
        self._attach(character, self._usages.get(form) or Usage(form), "given_name")

    def _attach(self, character: Character, usage: Usage, rule: str) -> None:
        character.usages.append(usage)
        character.rules[usage.form] = rule
        character.is_person |= usage.is_person
        if character.is_person:
            for one in character.usages:
                one.is_person = True
        for word in usage.form.words:
            self._by_word[word][character] = None

    def _place(self, usage: Usage) -> None:
        form = usage.form
        sharing = self._by_word.get(form.words[-1]) or self._by_pet_form.get(lexicon.PET_FORMS.get(form.words[0]), {})
        found = [one for one in sharing if self._fits(usage, one)] if len(sharing) <= _MOST_NAMESAKES else []
        rule = "short_form" if len(found) == 1 and not (form.title and len(form.words) == 1) else "likeliest_form"
        found = self._likeliest(usage, found) if len(found) > 1 else found
        self.of[form] = found or [Character()]
        if len(found) > 1:
            usage.is_person = True
        else:
            self._attach(self.of[form][0], usage, rule if found else "same_person")

    def _fits(self, usage: Usage, character: Character) -> bool:
        form, forms = usage.form, character.forms
        if not usage.is_person and (usage.is_thing or usage.takes_article or not character.is_person):
            return False
        if not character.is_person and (character.usages[0].is_thing or character.is_epithet):
            return False  # "the Alice Fund" is not Alice's full name
        gender = _clear_gender(usage.pronouns) if form.gender is None else form.gender
        if None not in (gender, character.gender) and gender != character.gender:
            return False
        if not all(titles_agree(form.title, other.title) for other in forms):
            return False
        # A speaker's label has the formal name, and the others may use a pet form.
        if not any(_is_short_for(form, other) or (character.given and is_pet_form(form, other)) for other in forms):
            return False
        is_surname = len(form.words) == 1 and any(form.words[0] == other.words[-1] for other in forms)
        return not (form.title and is_surname) or self._may_go_by_title(usage, character)

    def _may_go_by_title(self, usage: Usage, character: Character) -> bool:
        """Whether "Mr. Hale" is this Hale, and not another of the family."""
        form = usage.form
        own = [one for one in character.usages if one.form.title]
        if any(len(one.form.words) == 1 and one.form.title != form.title for one in own) and len(character.usages) == 1:
            return False  # "Dr. Hale" and "Mr. Hale", with no full name to join them
        if form.title not in lexicon.COURTESY_TITLES:
            return True
        genders = {lexicon.TITLE_GENDERS.get(title) for title in self._titles[form.words[-1]]} - {None}
        if character.count >= HABIT:  # by now a pronoun would have shown the title's gender
            genders |= {one.gender for one in self._by_word[form.words[-1]]} - {None}
        if not own and character.gender is None and len(genders) > 1:
            return False
        # A younger son is "Mr. John Hale" throughout, because "Mr. Hale" is someone else.
        in_full = sum(len(one.occurrences) for one in own if one.form.title == form.title and len(one.form.words) > 1)
        fewest = min(len(usage.occurrences), character.count)
        if min(in_full, fewest) >= HABIT and 3 * in_full >= character.count and character.given is None:
            return False
        # One voice seldom has two names for one person in a sentence: "John Hale and Mrs. Hale".
        others = (self._places(one) for one in character.usages if one.form.words != form.words)
        return HABIT * len(self._places(usage) & set().union(*others)) <= fewest

    def _places(self, usage: Usage) -> set[tuple[int, int]]:
        table, starts = self._table, (occurrence.span.first for occurrence in usage.occurrences)
        return {(table.sentence_at[one], table.quotation_at[one]) for one in starts}

    def _likeliest(self, usage: Usage, found: list[Character]) -> list[Character]:
        form = usage.form
        found = [one for one in found if one.is_person] or found
        if form.title:
            found = [one for one in found if any(used.title == form.title for used in one.forms)] or found
        best, *others = sorted(found, key=lambda one: (-one.count, _first_seen(one)))
        # The surname that a biography repeats is its subject's, whatever relatives it lists.
        is_subject = len(usage.occurrences) >= max(5, 1.5 * sum(one.count for one in found))
        if is_subject and not form.title and _clear_gender(usage.pronouns) is not None:
            return [min(found, key=_first_seen) if best.count < 3 else best]
        is_dominant = all(best.count >= _DOMINANT * max(one.count, 1) and not one.given for one in others)
        return [best] if is_dominant else found


def _first_seen(character: Character) -> int:
    return min((usage.occurrences[0].span.first for usage in character.usages if usage.occurrences), default=-1)


def _order(usage: Usage, first_names: set[str]) -> tuple[int, ...]:
    """Full names, first names, titles with a surname, then surnames: each step has the evidence of the last."""
    title, words, _ = usage.form
    step = 0 if len(words) > 1 else 2 if title else 1 if words[0] in first_names else 3
    return step, -len(words), not title, title == lexicon.MRS, -len(usage.occurrences)


def _is_short_for(short: NameForm, full: NameForm) -> bool:
    if short.suffix and full.suffix and short.suffix != full.suffix:
        return False
    if len(short.words) > 1:
        if (short.suffix in lexicon.GENERATIONS) != (full.suffix in lexicon.GENERATIONS):
            return False
        (first, middle, *last), (other_first, *others) = short.words, full.words
        if last and others and first == other_first and middle[0] != others[0][0]:
            return False  # "George W. Lyle" is not "George H. W. Lyle"
        rest = iter(full.words)
        is_within = all(any(word in (one, one[0]) or one == word[0] for one in rest) for word in short.words)
        return short.words[-1] == full.words[-1] and is_within
    (word,) = short.words
    if word == full.words[-1] or short.suffix in lexicon.GENERATIONS:
        return word == full.words[-1]
    return word == full.words[0] and full.title != lexicon.MRS and short.title not in (lexicon.MR, lexicon.MRS)
