"""Speaker resolution: joins "I" and "you" to given speakers, to a narrator, and to the speakers of quotations."""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate, groupby

from more_itertools import run_length, split_when

from coref_ext.document import Span
from coref_ext.entities.mentions import Role
from coref_ext.entities.names.naming import Names
from coref_ext.entities.names.narrator import name_narrator
from coref_ext.entities.partition import Partition, conflict
from coref_ext.entities.speakers.dialogue import Exchange, Guess, attribute_turns
from coref_ext.entities.speakers.turns import Turn, TurnFinder
from coref_ext.markup.editing import unnamed_speakers
from coref_ext.text.lang.en.pronouns import ONE_SPEAKER
from coref_ext.text.words import places_of

_PAGE, _NARRATED_SHARE = 1000, 0.4  # words; the share of pages on which a narrator says "I"
_SURELY_SPEAKER = ONE_SPEAKER - {"mine"}
_LEAST_ATTRIBUTION, _SURE = 0.4, 0.75


class SpeakerResolver:
    """Finds whom each "I" and "you" means, and joins it to that entity in `partition`."""

    def __init__(self, partition: Partition, names: Names) -> None:
        self._partition, self._table, self._names = partition, partition.table, names
        self.resolved: set[int] = set()  # mentions that need none of the model's links
        self.of_quotation: dict[int, Guess] = {}  # each quotation's speaker
        self._narrator: int | None = None
        table = self._table
        pronouns = {*_SURELY_SPEAKER, "you"} if table.document.speakers else _SURELY_SPEAKER
        for index in places_of(pronouns, table.clauses.words if table.may_add else ()):
            is_mention = table.clauses.words[index] != "you" or table.clauses.is_speakers_object(index)
            if is_mention and table.find(Span(index, index)) is None:
                table.add(Span(index, index))
        # The pronouns and names of each quotation, in order. Those outside any are under -1.
        self._inside: dict[int, list[int]] = defaultdict(list)
        for mention in sorted({*names.spelled, *(one for one, role in enumerate(table.roles) if role)}, key=self._at):
            if table.roles[mention] is not Role.SPEAKER or table.clauses.tags[self._at(mention)].startswith("PRP"):
                self._inside[table.quotation_at[self._at(mention)]].append(mention)

    def _at(self, mention: int) -> int:
        return self._table.spans[mention].first

    def resolve_narration(self) -> None:
        """Resolves the pronouns outside quotation marks, where "I" is the given speaker, or else the narrator."""
        table, speakers = self._table, self._table.document.speakers
        # Turns that are marked by "Ann:" or by a dash, and were read as prose, have many an "I".
        starts = table.document.sentence_bounds[:-1]
        has_narrator = not speakers and sum(map(table.clauses.starts_turn, starts)) < max(2, len(starts) / 10)
        strangers = unnamed_speakers(table.document)
        if not (speakers or has_narrator) and table.document.source.prose is not None:
            for start, stop, _ in table.document.source.blocks or []:
                if table.clauses.starts_turn(start):
                    strangers.update(dict.fromkeys(range(start, stop), start))

        def voice(mention: int) -> tuple[str | None, int | None]:
            return speakers[self._at(mention)] if speakers else None, strangers.get(self._at(mention))

        by_voice = [(key, list(mentions)) for key, mentions in groupby(self._inside[-1], key=voice)]
        narration = [one for key, mentions in by_voice if key == (None, None) for one in mentions]
        stretches = [*((label, mentions) for (label, _), mentions in by_voice if label is not None), (None, narration)]
        unnamed: dict[int, list[int]] = defaultdict(list)
        for (_, stranger), mentions in by_voice:
            if stranger is not None:
                unnamed[stranger] += [mention for mention in mentions if table.roles[mention] is Role.SPEAKER]
        for own in filter(None, unnamed.values()):
            self._join_all(own)
            self.resolved.update(own)
        for label, mentions in stretches:
            own = [mention for mention in mentions if table.roles[mention] is Role.SPEAKER]
            if label is not None:
                for mention in own:
                    self._names.attach(mention, self._names.characters.speakers[label], "given_name")
                self.resolved.update(own)
            elif own and has_narrator:
                self._narrator = self._resolve_narrator(own)
            if own and (label is not None or self._narrator is not None):
                self._apply_constraints(mentions, own[0], None)
        if self._narrator is not None:
            name_narrator(self._partition, self._names, self._narrator)
        if speakers:
            self._resolve_listeners(speakers)
        for mention, (_, name) in self._names.spelled.items():
            index = table.clauses.spokesman_of(name)
            if index is not None and (we := table.find(Span(index, index))) is not None:
                self._partition.try_join(we, mention, "spokesman")

    def _resolve_narrator(self, own: list[int]) -> int | None:
        """A narrator says "I" throughout. Passages far apart in a third-person book are different people's letters."""
        pages = {self._at(mention) // _PAGE for mention in own}
        if len(pages) >= _NARRATED_SHARE * (len(self._table.document.words) // _PAGE):
            return self._join_all(own)
        for passage in split_when(own, lambda one, after: self._at(after) - self._at(one) > _PAGE):
            self._join_all(passage)
        return None

    def _join_all(self, own: list[int]) -> int:
        self._partition[own[0]].is_person = True
        for mention in own[1:]:
            self._partition.join(mention, own[0], "one_voice")
        return own[0]

    def _apply_constraints(self, mentions: list[int], speaker: int | None, listener: int | None) -> None:
        """Nobody calls themselves, or their listener, "he" or "she". Few use their own name but to give it."""
        table, partition, spelled = self._table, self._partition, self._names.spelled
        for mention in mentions:
            if mention in spelled and speaker is not None and table.clauses.is_self_introduction(spelled[mention][1]):
                if partition[mention].given in (None, partition[speaker].given):
                    self._introduce(mention, speaker)
            elif table.roles[mention] is Role.LISTENER or mention in spelled:
                is_other = mention not in spelled or table.clauses.is_vocative(spelled[mention][1])
                if speaker is not None and is_other:
                    partition.separate(mention, speaker)
            elif table.is_he_or_she(mention):
                for present in (speaker, listener):
                    if present is not None:
                        partition.separate(mention, present)

    def _introduce(self, name: int, speaker: int) -> None:
        one, other = self._partition[name], self._partition[speaker]
        is_label = other.given is not None and not other.has_phrase  # "Speaker 1" may be anyone
        if one.is_person and (is_label or not conflict(one, other)):
            self._partition.join(speaker, name, "introduced")

    def _resolve_listeners(self, speakers: list[str | None]) -> None:
        """A given speaker's "you" is whoever is called by name, or else the other side of the exchange."""
        table, names = self._table, self._names
        labels, lengths = zip(*run_length.encode(speakers), strict=True)  # of each turn
        starts = [0, *accumulate(lengths)]
        blocks = table.document.source.blocks or []
        has_stranger = any(kind == "turn" and speakers[start] is None for start, _, kind in blocks)
        are_two = len(names.characters.speakers) == 2 and not has_stranger
        for turn, group in groupby(self._inside[-1], key=lambda mention: bisect_right(starts, self._at(mention)) - 1):
            mentions, own = list(group), names.characters.speakers.get(labels[turn] or "")
            before, after = labels[turn - 1] if turn else None, labels[turn + 1] if turn + 1 < len(labels) else None
            if are_two:
                other, rule = before or after, "only_other"
            else:
                is_answer = before == after or table.clauses.words[starts[turn] - 1] == "?"
                other, rule = before if is_answer else None, "answered"
            called = [
                mention
                for mention in mentions
                if mention in names.spelled
                and self._partition[mention].is_person
                and (own is None or self._partition[mention].given is not own)
                and table.clauses.is_vocative(names.spelled[mention][1])
            ]
            for mention in filter(self._is_one_listener, mentions):
                sentence = table.sentence(mention)
                nearest = bisect_right(called, sentence, key=table.sentence) - 1
                if nearest >= 0 and sentence - table.sentence(called[nearest]) <= 2:
                    self._resolve(mention, Guess(called[nearest], 1.0), "called")
                elif own and other and self._is_personal(mention):
                    is_aside = sentence - table.sentence_at[starts[turn]] > 2 and not self._is_asked(mention)
                    names.attach(mention, names.characters.speakers[other], "aside" if is_aside else rule)
                    self.resolved.add(mention)

    def _is_one_listener(self, mention: int) -> bool:
        table = self._table
        return table.roles[mention] is Role.LISTENER and table.clauses.is_one_listener(self._at(mention))

    def _is_personal(self, mention: int) -> bool:
        """Whether a "you" means someone present, and not people in general."""
        table = self._table
        masses = [mass for other, mass in table.candidates(mention) if table.roles[other] is not Role.LISTENER]
        is_asked = self._is_asked(mention) and table.probabilities[mention] > 0.5
        return sum(masses) > 0.3 or is_asked or table.clauses.is_speakers_object(self._at(mention))

    def _is_asked(self, mention: int) -> bool:
        table = self._table
        return table.clauses.words[table.document.sentence_bounds[table.sentence(mention) + 1] - 1] == "?"

    def _resolve(self, mention: int, guess: Guess, rule: str) -> None:
        if self._partition.try_join(mention, guess.mention, rule, guess.probability):
            self.resolved.add(mention)

    def resolve_quotations(self, depth: int) -> None:
        """Finds who says the quotations of one depth, and to whom. The text around them must be linked already."""
        table, partition = self._table, self._partition
        turns = TurnFinder(partition, self._names).turns(depth)
        narrator = self._narrator if depth == 1 else None
        previous = None
        exchanges = list(attribute_turns(partition, turns, narrator))
        for turn, exchange in zip(turns, exchanges, strict=True):
            mentions = [mention for number in turn.quotations for mention in self._inside.get(number, ())]
            speaker, listener = self._accepted(turn, exchange)
            own = [mention for mention in mentions if table.roles[mention] is Role.SPEAKER]
            if speaker is not None:
                self.of_quotation.update(dict.fromkeys(turn.quotations, speaker))
                for mention in own:
                    self._resolve(mention, speaker, "said")
            elif own:
                self._join_all(own)
                if previous is not None and turn.gap <= 0:
                    partition.separate(own[0], previous)
            previous = speaker.mention if speaker else next(iter(own), None)
            if listener is not None:
                for mention in filter(self._is_one_listener, mentions):
                    self._resolve(mention, listener, "heard")
            sure = [guess.mention if guess and guess.probability > _SURE else None for guess in (speaker, listener)]
            self._apply_constraints(mentions, sure[0] if speaker else previous, next(iter(turn.called), sure[1]))

    def _accepted(self, turn: Turn, exchange: Exchange) -> tuple[Guess | None, Guess | None]:
        speaker, listener = (one if one and one.probability > _LEAST_ATTRIBUTION else None for one in exchange)
        partition = self._partition
        if turn.tag is not None:
            if speaker is None:
                speaker = Guess(turn.tag, 1.0)
            elif partition[turn.tag] is not partition[speaker.mention]:
                partition.try_join(turn.tag, speaker.mention, "said", speaker.probability)
            elif not partition[turn.tag].characters:  # whoever "he" is, he says it
                speaker = Guess(turn.tag, 1.0)
        if speaker and listener and partition[speaker.mention] is partition[listener.mention]:
            listener = None
        return speaker, listener
