"""Joins the mentions of each name across the text, and chooses each entity's name at the end."""

from collections import Counter, defaultdict
from itertools import pairwise

from coref_ext.document import Span
from coref_ext.entities.grouping import Name
from coref_ext.entities.mentions import Role
from coref_ext.entities.names.characters import Character, CharacterIndex
from coref_ext.entities.names.mentions import Occurrence, Usage, choose_mentions, find_usages
from coref_ext.entities.partition import EntityState, Partition, RuleJoin
from coref_ext.text.lang.en import lexicon
from coref_ext.text.lang.en.proper_names import NameForm
from coref_ext.text.lang.en.word_classes import APOSTROPHE_S
from coref_ext.text.names import as_read

_LIKELY_MENTION = 0.5
_RARE = 10  # times fewer uses than another form


class Names:
    """The proper names of a document. Making it joins the mentions of each character in `partition`."""

    def __init__(self, partition: Partition) -> None:
        self._partition, self._table = partition, partition.table
        usages = find_usages(self._table)
        self.characters = CharacterIndex(self._table, usages)
        self.spelled: dict[int, tuple[NameForm, Span]] = {}  # for each mention that has a name at its head
        self._own: dict[int, Span] = {}  # each of those names without its titles
        self.anchors: dict[Character, int] = {}  # a mention of each character, to which the others are joined
        self._terms = {form for form, usage in usages.items() if usage.stands_for}
        settled = [
            (usage, choose_mentions(self._table, usage))
            for usage in usages.values()
            if usage.form in self.characters.of
        ]
        for usage, found in sorted(settled, key=lambda pair: -len(pair[1])):
            self._join_form(usage, found)
        self._join_aliases()

    def _join_aliases(self) -> None:
        partition = self._partition
        for (span, one), (after, other) in pairwise(sorted((name, one) for one, (_, name) in self.spelled.items())):
            if span.contains(after):  # "Duke of York" and "York"
                partition.separate(one, other)
            elif self._table.clauses.are_aliases(span, after) and not (partition[one].given and partition[other].given):
                partition.join(other, one, "stated_alias")

    def _join_form(self, usage: Usage, found: list[tuple[int, Occurrence]]) -> None:
        table, partition, characters = self._table, self._partition, self.characters.of[usage.form]
        first = None
        # The surest mention goes first, for the others are joined to it.
        for mention, (name, own, _) in sorted(found, key=lambda pair: -table.probabilities[pair[0]]):
            self.spelled[mention], self._own[mention] = (usage.form, name), own
            entity, before = partition[mention], table.clauses.words[name.first - 1]
            entity.evidence = [0.0] * len(entity.evidence)
            entity.is_person, entity.titled = usage.is_person, usage.form.gender
            if before in lexicon.NAMESAKES and not characters[0].given:
                entity.characters = (Character([Usage(usage.form)], is_person=usage.is_person),)
                continue
            entity.characters = tuple(characters)
            # Where several people share the form, the model's links decide.
            if len(characters) == 1 and (usage.is_person or usage.has_term or self._is_plain_mention(mention, name)):
                if first is None:
                    first = mention
                    self.attach(mention, characters[0], characters[0].rules[usage.form])
                else:
                    partition.join(mention, first, "same_person" if usage.is_person else "same_thing")

    def _is_plain_mention(self, mention: int, name: Span) -> bool:
        """Whether a thing's name is surely a mention of it, and not as in "an English town" or "northern Spain"."""
        modifiers = self._table.clauses.words[self._table.spans[mention].first : name.first]
        return self._table.probabilities[mention] > _LIKELY_MENTION and modifiers in ([], ["the"])

    def is_shared(self, mention: int) -> bool:
        """Whether the mention's form of name has more than one character."""
        return mention in self.spelled and len(self.characters.of[self.spelled[mention][0]]) > 1

    def attach(self, mention: int, character: Character, rule: str) -> None:
        """Makes `mention` one of the character's."""
        partition, anchor = self._partition, self.anchors.setdefault(character, mention)
        if anchor == mention:
            entity = partition[mention]
            entity.characters, entity.is_person = (character,), character.is_person
            if character.is_person:
                entity.titled = character.titled_gender
                entity.evidence = [mass if mass > 0.5 else 0.0 for mass in character.pronouns]
                if sum(entity.evidence[2:]) < 2:  # one "it" or "they" may be the model's mistake
                    entity.evidence[2:] = 0.0, 0.0
            entity.given = character if character.given else None
        if character.given:
            partition.joins.append(RuleJoin(mention, None, rule))
        partition.join(mention, anchor, None if character.given else rule)

    def name_of(self, entity: EntityState) -> Name | None:
        """The entity's given name, or else the fullest form of the name most used."""
        if not entity.characters:
            return None
        by_form: dict[NameForm, list[int]] = defaultdict(list)
        for mention in sorted(filter(self.spelled.__contains__, entity.members), key=self._table.spans.__getitem__):
            by_form[self.spelled[mention][0]].append(mention)
        forms = sorted(by_form, key=lambda form: (form in self._terms, -len(by_form[form])))
        written = {form: self._written(by_form[form]) for form in forms}
        texts = [text for text, _ in written.values()]
        if entity.given and entity.given.given:
            name, _, aliases = entity.given.given
            span = next((span for text, span in written.values() if text == name), None)
            return Name(name, span, tuple(one for one in dict.fromkeys((*aliases, *texts)) if one != name))
        if not forms:
            return None
        # A fuller form that only a heading or a notice has, in capitals, is no better a name.
        best = forms[0]
        fuller = [form for form in forms if _extends(form, best, entity.is_person) and not written[form][0].isupper()]
        # A text names a thing before it shortens the name: "the Court" is not a later "the District Court", nor
        # "Athens" a later "Old Athens".
        if written[best][0].lower().startswith("the ") or self._table.type_of([written[best][1]]) == "place":
            fuller = [form for form in fuller if written[form][1] < self._table.spans[by_form[best][0]]]
        # A rare "Miss Jane Hale" may be the sister of the usual "Miss Hale".
        if fuller and (not best.title or _RARE * sum(len(by_form[form]) for form in fuller) >= len(by_form[best])):
            best = min(
                fuller, key=lambda form: (len(form.words) == 1, bool(form.title), -len(by_form[form]), len(form.words))
            )
        name, span = written[best]
        # "Dr." and "Sir" stay before a full name. A post does not, nor a longer title like "First Lady".
        if best.title and len(best.words) > 1 and NameForm.of(name.split()).title not in lexicon.PERSONAL_TITLES:
            name = as_read(self._table.document, self._own[by_form[best][0]])
        return Name(name, span, tuple(text for text in dict.fromkeys(texts) if text != name))

    def description_of(self, entity: EntityState) -> Name | None:
        """For a speaker without a name: the phrase most used, or the shortest."""
        table = self._table
        phrases = [table.spans[one] for one in entity.members if table.roles[one] is Role.PHRASE]
        spans = {as_read(table.document, span): span for span in phrases}
        counts = Counter(as_read(table.document, span).lower() for span in phrases)
        if not spans:
            return None
        text = min(spans, key=lambda one: (table.clauses.is_possessive(spans[one]), -counts[one.lower()], len(one)))
        return Name(text, spans[text])

    def _written(self, mentions: list[int]) -> tuple[str, Span]:
        """A form's usual spelling, and the mention that has least beside it."""
        document, spans, clauses = self._table.document, self._table.spans, self._table.clauses
        spellings = []
        for mention in mentions[:20]:
            name = self.spelled[mention][1]
            text = as_read(document, name).lstrip("@")
            text = text[:-2] if text.endswith(APOSTROPHE_S) and len(text) > 2 else text
            if spans[mention].first == name.first - 1 and clauses.follows_the(name.first):
                text = f"{document.words[name.first - 1]} {text}"
            spellings.append((text, spans[mention]))
        counts = Counter(text for text, _ in spellings)
        return min(spellings, key=lambda one: (one[0].isupper(), -counts[one[0]], one[1].last - one[1].first))


def _extends(full: NameForm, short: NameForm, is_person: bool) -> bool:
    """Whether `full` says more. A person's middle names do not, and "the Court" may not be "the Court of Appeals"."""
    if short.suffix != full.suffix and (short.suffix or full.suffix not in lexicon.GENERATIONS):
        return False
    is_whole = is_person and len(short.words) > 1 and short.suffix == full.suffix
    return not is_whole and {*short.words, short.suffix} - {""} < {*full.words, full.suffix} - {""}
