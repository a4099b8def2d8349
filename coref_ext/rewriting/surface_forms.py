"""Surface forms: how a name is written in place of a mention, so that "his" may become "Omar's brother's"."""

from collections.abc import Sequence
from typing import NamedTuple

from coref_ext.document import Span
from coref_ext.rewriting.referents import Referent
from coref_ext.rewriting.targets import Targets
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.agreement import own_reflexives, reflexive_for, singular_of, singular_verbs, spelt_out
from coref_ext.text.lang.en.clauses import Clauses
from coref_ext.text.lang.en.her import is_possessive_her
from coref_ext.text.lang.en.spelling import with_capital
from coref_ext.text.lang.en.word_classes import APOSTROPHE_S
from coref_ext.text.names import as_read

_DEEPEST_NESTING = 4  # names inside names: "Omar's sister's dog"
_BEFORE, _AFTER = 8, 60  # the words around a pronoun in which its verbs are looked for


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
        self.words, self.spelling, self.candidates = document.words, targets.spelling, targets.pronouns
        self.speakers, self.speaker_pronouns = speakers, speaker_pronouns
        self._written: dict[tuple[Referent, bool, int], SurfaceForm | None] = {}
        clauses = Clauses(document.words, document.sentence_bounds)
        # For each subject, its referent and the word at which its verb's object starts.
        self._own_objects = {
            (referent.key, clauses.object_of(mention.span))
            for mention, referent, _ in targets.candidates
            if clauses.is_subject(mention.span)
        }

    def at(
        self, index: int, referent: Referent, speakers_differ: bool = False, depth: int = _DEEPEST_NESTING
    ) -> SurfaceForm | None:
        """The name for the word at `index`. None where it cannot be written there."""
        if not depth:
            return None
        if referent.members:
            return self._listed([self.at(index, member, speakers_differ, depth) for member in referent.members])
        if referent.span is None:
            name = referent.given or ""
            marker = self.spelling.apostrophe + ("" if name.endswith("s") and not referent.is_singular else "s")
            possessive = name if name.endswith(APOSTROPHE_S) else name + marker
            return SurfaceForm(name, possessive, 1.0, frozenset([referent.key]))
        key = referent, speakers_differ or self.speakers[index] != self.speakers[referent.span.first], depth
        if key not in self._written:
            self._written[key] = self._copied(referent.span, *key)
        return self._written[key]

    def for_pronoun(self, index: int, referent: Referent, name: SurfaceForm) -> dict[int, str] | None:
        """The words to change, by index: the pronoun to the name in its case, and its verbs to agree with that."""
        pronoun = self.words[index].lower()
        context, position = self.spelling.around(index, _BEFORE, _AFTER)
        left = index - position
        is_owner = pronoun == "her" and is_possessive_her(context, position, (referent.key, index) in self._own_objects)
        if pronoun in pronouns.POSSESSIVES or is_owner:
            return None if name.possessive is None else {index: name.possessive}
        changed = {index: name.text}
        if pronoun not in pronouns.SUBJECTS:
            return changed
        for place in own_reflexives(context, position):
            changed[left + place] = reflexive_for(referent.gender, referent.is_singular and not referent.is_person)
        becomes_singular = (pronoun in pronouns.SPEAKER or pronoun in pronouns.PLURAL) and referent.is_singular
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
            inner = self.candidates.get(Span(index, index))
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
