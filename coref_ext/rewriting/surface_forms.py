"""Surface forms: how a name is written in place of a mention, so that "his" may become "Omar's brother's"."""

from collections.abc import Sequence
from typing import NamedTuple

from coref_ext.document import Span
from coref_ext.rewriting.referents import Referent
from coref_ext.rewriting.targets import Targets
from coref_ext.text.lang.en import agreement, pronouns
from coref_ext.text.lang.en.spelling import with_capital
from coref_ext.text.lang.en.word_classes import APOSTROPHE_S, is_plural
from coref_ext.text.names import as_read
from coref_ext.text.syntax import Syntax

_DEEPEST_NESTING = 4  # names inside names: "Omar's sister's dog"


class SurfaceForm(NamedTuple):
    """A name as it stands inside a sentence."""

    text: str
    possessive: str | None  # None where the name ends in a clause or a phrase, or is a list
    confidence: float  # of the names inside it
    keys: frozenset[object]  # of the referents that it names


class SurfaceRealiser:
    """Writes names for one document. `speakers` has, for each word, whose "I" it would be."""

    def __init__(self, targets: Targets, speakers: Sequence[object], speaker_pronouns: bool) -> None:
        self.document = document = targets.document
        self.words, self.spelling, self._pronoun_at = document.words, targets.spelling, targets.pronoun_at
        self.speakers, self.speaker_pronouns = speakers, speaker_pronouns
        self._written: dict[tuple[Referent, bool, int], SurfaceForm | None] = {}
        self.syntax, self._follows_own_verb = Syntax.of(document), targets.follows_own_verb

    def at(
        self, index: int, referent: Referent, speakers_differ: bool = False, depth: int = _DEEPEST_NESTING
    ) -> SurfaceForm | None:
        """The name for the word at `index`. None where it cannot be written there."""
        if not depth:
            return None
        if referent.members:
            return self._listed([self.at(index, member, speakers_differ, depth) for member in referent.members])
        if referent.span is None or referent.fixed_name:
            name = referent.fixed_name or ""
            marker = self.spelling.apostrophe + ("" if name.endswith("s") and not referent.is_singular else "s")
            possessive = name if name.endswith(APOSTROPHE_S) else name + marker
            return SurfaceForm(name, possessive, 1.0, frozenset([referent.key]))
        if self.spelling.is_case_in_doubt(referent.span, referent.entity) and not self.spelling.opens_sentence(index):
            return None
        key = referent, speakers_differ or self.speakers[index] != self.speakers[referent.span.first], depth
        if key not in self._written:
            self._written[key] = self._copied(referent.span, *key)
        return self._written[key]

    def for_pronoun(self, index: int, referent: Referent, name: SurfaceForm) -> dict[int, str] | None:
        """The words to change, by index: the pronoun to the name in its case, and its verbs to agree with that."""
        pronoun = self.words[index].lower()
        is_owner = agreement.is_possessive(self.syntax, index)
        if is_owner is None and self.syntax.is_guessed and self._follows_own_verb(index, referent):
            is_owner = True  # an object would be "herself"
        text = name.possessive if is_owner else name.text
        if is_owner is None or text is None:
            return None
        changed = {index: text}
        if pronoun not in pronouns.SUBJECTS:
            return changed
        _, stop = self.spelling.sentence_of(index)
        reflexive = agreement.reflexive_for(referent.gender, referent.is_singular and not referent.is_person)
        changed |= dict.fromkeys(agreement.own_reflexives(self.words, index, stop), reflexive)
        becomes_singular = (pronoun in pronouns.SPEAKER or pronoun in pronouns.PLURAL) and referent.is_singular
        verbs = agreement.singular_verbs(self.syntax, index) if becomes_singular else {}
        if verbs is None:
            return None
        is_glued = self.spelling.is_glued
        is_contracted = index + 1 < stop and (self.words[index + 1][:1] in ("'", "’") or is_glued(index + 1))
        if is_contracted and (verb := agreement.spelt_out(self.syntax, index + 1)):
            verbs[index + 1] = agreement.SINGULAR.get(verb, verb) if becomes_singular else verb
        if self.syntax.is_guessed:
            is_unread = is_contracted and index + 1 not in verbs and self.words[index + 1][1:].lower() in ("s", "d")
            may_be_many = pronoun in pronouns.PLURAL and any(map(is_plural, text.lower().split()))  # "the Lees"
            if is_unread or (becomes_singular and may_be_many and verbs):
                return None
        for place, verb in sorted(verbs.items()):
            space = " " * (place - 1 in changed and is_glued(place))  # "she's", "wanna"
            changed[place] = space + (with_capital(verb) if self.words[place].istitle() else verb)
        return changed

    def _listed(self, members: list[SurfaceForm | None]) -> SurfaceForm | None:
        known = [member for member in members if member is not None]
        if len(known) < len(members):
            return None
        *others, last = known
        start = f"{', '.join(member.text for member in others)} and " if others else ""
        confidence, keys = min(one.confidence for one in known), frozenset().union(*(one.keys for one in known))
        return SurfaceForm(start + last.text, last.possessive and start + last.possessive, confidence, keys)

    def _copied(self, span: Span, referent: Referent, speakers_differ: bool, depth: int) -> SurfaceForm | None:
        entity = referent.entity
        changed = self.spelling.said_again(span, entity)
        confidence, keys = 1.0, frozenset([referent.key])
        for index in range(span.first, span.last + 1):
            if not pronouns.is_pronoun(self.words[index]):
                continue
            is_speaker = self.words[index].lower() in pronouns.SPEAKER
            inner = self._pronoun_at(index)
            if inner is None or inner.referent.key == referent.key:
                if is_speaker and speakers_differ:
                    return None  # "my sister" is someone else in another's mouth
            elif not is_speaker or speakers_differ or self.speaker_pronouns:
                name = self.at(index, inner.referent, speakers_differ, depth - 1)
                words = name and self.for_pronoun(index, inner.referent, name)
                if not name or not words:
                    return None
                changed |= words
                confidence, keys = confidence * inner.confidence * name.confidence, keys | name.keys
        text = as_read(self.document, span, changed)
        if span != entity.name.core:
            return SurfaceForm(text, None, confidence, keys)
        text = text.removesuffix(entity.attached_marker)
        return SurfaceForm(text, self.spelling.possessive(text, entity), confidence, keys)
