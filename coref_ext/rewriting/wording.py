"""A name as it is written in another place: whole, definite, with its own pronouns named, and in the right case."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from coref_ext.document import Document, Span
from coref_ext.rewriting.referents import Reading, Referent
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.agreement import singular_of, singular_verbs, spelt_out
from coref_ext.text.lang.en.clauses import Clauses
from coref_ext.text.lang.en.her import is_possessive_her
from coref_ext.text.lang.en.phrases import COORDINATORS
from coref_ext.text.lang.en.spelling import Spelling, with_capital
from coref_ext.text.lang.en.word_classes import NUMBERS, PREPOSITIONS
from coref_ext.text.names import Kind, NamedCluster, as_read

_DEEPEST_NESTING = 4  # names inside names: "Omar's sister's dog"
_BEFORE, _AFTER = 8, 60  # the words around a pronoun in which its verbs are looked for
_REFLEXIVES = {"i": ("myself",), "you": ("yourself", "yourselves"), "we": ("ourselves",)}
_DROPPED = ("um", "uh", "following")  # "the following table" has been shown by now
_NOT_OF = PREPOSITIONS - {"of"}
_DEFINITE = {"a": "the", "an": "the", "one": "the", "another": "the other"}


class Wording(NamedTuple):
    """A name as it stands inside a sentence."""

    text: str
    possessive: str | None  # None where the name ends in a clause or a phrase, or is a list
    confidence: float  # of the names inside it
    keys: frozenset[object]  # of the referents that it names


class Wordings:
    """The names of one document. `voices` has, for each word, whose "I" it would be."""

    def __init__(
        self,
        document: Document,
        readings: dict[Span, Reading],
        voices: Sequence[object],
        speaker_pronouns: bool,
        all_readings: Iterable[Reading] = (),
    ) -> None:
        self.document = document
        self.words = document.words
        self.readings = readings
        self.voices = voices
        self.speaker_pronouns = speaker_pronouns
        self.spelling = Spelling(document)
        self._written: dict[tuple[Referent, bool, int], Wording | None] = {}
        clauses = Clauses(document.words, document.sentence_bounds)
        # For each subject, its referent and the word at which its verb's object starts.
        self._own_objects = {
            (referent.key, clauses.object_of(mention.span))
            for mention, referent, _ in all_readings
            if clauses.is_subject(mention.span)
        }

    def at(self, index: int, referent: Referent, differ: bool = False, depth: int = _DEEPEST_NESTING) -> Wording | None:
        """The name for the word at `index`. None where it cannot be written there."""
        if not depth:
            return None
        if referent.members:
            return self._listed([self.at(index, member, differ, depth) for member in referent.members])
        if referent.span is None:
            name = referent.given or ""
            marker = self.spelling.apostrophe + ("" if name.endswith("s") and not referent.is_singular else "s")
            possessive = name if name.endswith(("'s", "’s")) else name + marker
            return Wording(name, possessive, 1.0, frozenset([referent.key]))
        key = referent, differ or self.voices[index] != self.voices[referent.span.first], depth
        if key not in self._written:
            self._written[key] = self._copied(referent.span, *key)
        return self._written[key]

    def for_pronoun(self, index: int, referent: Referent, name: Wording) -> dict[int, str] | None:
        """New words by their places: the name in the pronoun's case, and its verbs made to fit."""
        pronoun = self.words[index].lower()
        left, context = self._context(index)
        position = index - left
        is_owner = pronoun == "her" and is_possessive_her(context, position, (referent.key, index) in self._own_objects)
        if pronoun in pronouns.POSSESSIVES or is_owner:
            return None if name.possessive is None else {index: name.possessive}
        changed = {index: name.text}
        if pronoun not in pronouns.SUBJECTS:
            return changed
        if pronoun in _REFLEXIVES:
            changed |= {left + place: _reflexive(referent) for place in _own_reflexives(context, position)}
        becomes_singular = pronoun in ("i", "you", "we", "they") and referent.is_singular
        is_glued = self.spelling.is_glued(index + 1)
        if position + 1 < len(context) and (context[position + 1][:1] in ("'", "’") or is_glued):
            verb = spelt_out(context, position + 1)
            if verb is not None:
                changed[index + 1] = " " * is_glued + (singular_of(verb) if becomes_singular else verb)
        if becomes_singular:
            for place, verb in singular_verbs(context, position):
                space = " " * (left + place - 1 in changed and self.spelling.is_glued(left + place))  # "wanna"
                changed[left + place] = space + (with_capital(verb) if context[place].istitle() else verb)
        return changed

    def _context(self, index: int) -> tuple[int, list[str]]:
        """The words around `index` in its sentence, and the place of the first."""
        start, stop = self.spelling.sentence_of(index)
        left = max(start, index - _BEFORE)
        return left, self.words[left : min(stop, index + _AFTER)]

    def _listed(self, members: list[Wording | None]) -> Wording | None:
        known = [member for member in members if member is not None]
        if len(known) < len(members):
            return None
        *others, last = known
        start = f"{', '.join(member.text for member in others)} and " if others else ""
        return Wording(
            start + last.text,
            last.possessive and start + last.possessive,
            min(member.confidence for member in known),
            frozenset().union(*(member.keys for member in known)),
        )

    def _copied(self, span: Span, referent: Referent, voices_differ: bool, depth: int) -> Wording | None:
        entity, first = referent.entity, self.words[span.first]
        changed: dict[int, str] = {}
        if self.spelling.has_capital_by_position(entity):
            changed[span.first] = first[0].lower() + first[1:]
        if entity.name.kind is Kind.DESCRIPTION and span.first < span.last:
            changed |= self._made_definite(span.first)
        for index in range(span.first + 1, entity.name.core.last):
            if self.words[index] in _DROPPED:
                changed[index] = ""
        confidence, keys = 1.0, frozenset([referent.key])
        for index in range(span.first, span.last + 1):
            if not pronouns.is_pronoun(self.words[index]):
                continue
            is_speaker = self.words[index].lower() in pronouns.SPEAKER
            inner = self.readings.get(Span(index, index))
            if inner is None or inner.referent.key == referent.key:
                if is_speaker and voices_differ:
                    return None  # "my sister" is someone else in another's mouth
            elif not is_speaker or voices_differ or self.speaker_pronouns:
                name = self.at(index, inner.referent, voices_differ, depth - 1)
                words = name and self.for_pronoun(index, inner.referent, name)
                if not name or not words:
                    return None
                changed |= words
                confidence, keys = confidence * inner.confidence * name.confidence, keys | name.keys
        text = as_read(self.document, span, changed)
        if span != entity.name.core:
            return Wording(text, None, confidence, keys)
        text = text.removesuffix(entity.attached_marker)
        possessive = self.spelling.possessive(text, entity) if _can_own(entity) else None
        return Wording(text, possessive, confidence, keys)

    def _made_definite(self, index: int) -> dict[int, str]:
        """Said again, "a dog" would be another dog, and "two men" two more."""
        word, following = self.words[index].lower(), self.words[index + 1]
        if following in ("of", "-"):
            return {}
        if word in _DEFINITE:
            return {index: _DEFINITE[word]}
        return {index: f"the {word}"} if word in NUMBERS else {}


def _can_own(entity: NamedCluster) -> bool:
    """Whether a possessive marker would be read as the whole name's, unlike in "the man with a dog's hat"."""
    phrase = entity.words_of(entity.name.core)
    if phrase[-1] in ('"', "”", ")") or ("," in phrase and not COORDINATORS.isdisjoint(phrase)):
        return False
    triples = zip(phrase, phrase[1:], [*phrase[2:], ""], strict=False)
    has_phrase = any(word in _NOT_OF and "-" not in (before, after) for before, word, after in triples)
    return entity.name.kind is Kind.PROPER or not has_phrase


def _own_reflexives(words: list[str], subject: int) -> list[int]:
    """Where "myself" and the like follow the "I", "you" or "we" at `subject`, before the next one."""
    pronoun = words[subject].lower()
    later = takewhile(lambda place: words[place].lower() != pronoun, range(subject + 1, len(words)))
    return [place for place in later if words[place].lower() in _REFLEXIVES[pronoun]]


def _reflexive(referent: Referent) -> str:
    if referent.gender is not None:
        return "himself" if referent.gender == "male" else "herself"
    return "itself" if referent.is_singular and not referent.is_person else "themselves"
