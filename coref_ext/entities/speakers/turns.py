"""Groups quotations into turns of speech, and gathers the clues to each turn's speaker."""

from bisect import bisect_right
from dataclasses import dataclass, field

from coref_ext.entities.mentions import Role
from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import Partition
from coref_ext.text.lang.en.lexicon import Gender
from coref_ext.text.syntax import SUBJECTS


@dataclass
class Turn:
    """One speaker's quotations in a row. The clues are mentions."""

    quotations: list[int]
    gap: int  # words of narration since the turn before
    tag: int | None = None  # the subject of "said"
    actor: int | None = None  # the subject of the narration beside it, in its paragraph
    bystanders: list[int] = field(default_factory=list)  # subjects in the paragraphs just before it
    called: list[int] = field(default_factory=list)  # names that it calls the listener by
    discussed: list[int] = field(default_factory=list)  # its other names
    pronouns: list[int] = field(default_factory=list)


class TurnFinder:
    """Reads the narration around quotations, to tell where the speaker changes."""

    def __init__(self, partition: Partition, names: Names) -> None:
        self._partition, self._table, self._names = partition, partition.table, names
        self._clauses, self._bounds = self._table.clauses, self._table.document.sentence_bounds

    def turns(self, depth: int) -> list[Turn]:
        """The turns among the quotations of one depth. Titles and borrowed phrases are in none."""
        table, paragraphs = self._table, [*self._table.paragraphs, len(self._table.document.words)]
        spoken = [
            number
            for number, (span, own_depth, _) in enumerate(table.quotations)
            if own_depth == depth and (table.reporters[number] is not None or table.reporting.is_speech(span))
        ]
        turns: list[Turn] = []
        end = 0  # of the last quotation, past its mark
        for place, number in enumerate(spoken):
            span, _, resumes = table.quotations[number]
            paragraph = bisect_right(paragraphs, span.first)
            opening, start = span.first - 1, max(end, paragraphs[paragraph - 1])
            last = turns[-1] if turns else None
            is_same_paragraph = last is not None and end > paragraphs[paragraph - 1]
            tag = self._tag(table.reporters[number])
            actor = self._subject_before(start, opening, end if is_same_paragraph else None)
            clue = actor if tag is None else tag
            if last is None or not (resumes or (is_same_paragraph and self._goes_on(last, clue, opening - end))):
                last = Turn([], opening - end, bystanders=self._subjects(max(end, opening - 80), start)[-3:])
                turns.append(last)
            last.quotations.append(number)
            last.tag = tag if last.tag is None else last.tag
            last.actor = actor if last.actor is None else last.actor
            end = span.last + 2
            following = table.quotations[spoken[place + 1]].span.first if place + 1 < len(spoken) else None
            if last.tag is None and last.actor is None and (following is None or following > paragraphs[paragraph]):
                last.actor = next(iter(self._subjects(end, min(end + 12, paragraphs[paragraph]))), None)
            self._read(last, number)
        return turns

    def _goes_on(self, turn: Turn, clue: int | None, gap: int) -> bool:
        """Whether a later quotation of the paragraph has the same speaker."""
        known = turn.actor if turn.tag is None else turn.tag
        if gap <= 0 or gap > 60:
            return False
        if clue is None or known is None:
            return turn.tag is not None or clue is None or gap < 12
        one, other = self._partition[clue], self._partition[known]
        return one is other or (not one.has_phrase and one.genders <= other.genders and bool(one.genders))

    def _tag(self, word: int | None) -> int | None:
        table = self._table
        if word is None or (mention := table.headed_by(word)) is None or table.gender(mention) is Gender.NEUTER:
            return None
        # A book or a firm may be the subject of "says", but a line like "Example:" needs a person.
        is_subject = self._clauses.syntax.relations[word] in SUBJECTS and self._clauses.is_nominal(word)
        is_able = self._may_speak(mention) or table.type_of([table.spans[mention]]) in (None, "person", "organization")
        return mention if is_subject or is_able else None

    def _subject_before(self, start: int, opening: int, last_end: int | None) -> int | None:
        """The first subject of the nearest sentence that has one. The last quotation's own sentence does not count."""
        stop = opening
        for _ in range(3):
            if stop <= start:
                break
            sentence = self._bounds[self._table.sentence_at[stop - 1]]
            if last_end is not None and sentence < last_end:
                break
            if subjects := self._subjects(max(start, sentence), stop):
                return subjects[0]
            stop = sentence
        return None

    def _subjects(self, start: int, stop: int) -> list[int]:
        """The people who are subjects in this stretch."""
        words = (word for word in range(start, stop) if self._clauses.syntax.relations[word] in SUBJECTS)
        return [one for one in map(self._table.headed_by, words) if one is not None and self._may_speak(one)]

    def _may_speak(self, mention: int) -> bool:
        table, entity = self._table, self._partition.get(mention)
        if table.roles[mention] is not Role.PHRASE:
            return table.roles[mention] is Role.SPEAKER or table.is_he_or_she(mention)
        return entity is not None and (entity.is_person or entity.is_gendered)

    def _read(self, turn: Turn, number: int) -> None:
        table, spelled = self._table, self._names.spelled
        first, last = table.quotations[number].span
        for index in range(first, last + 1):
            if table.quotation_at[index] != number:
                continue
            for mention in table.starting.get(index, ()):
                if mention in spelled and self._partition[mention].is_person:
                    name = spelled[mention][1]
                    if not self._clauses.is_self_introduction(name):
                        (turn.called if self._clauses.is_vocative(name) else turn.discussed).append(mention)
                elif table.roles[mention] is not Role.PHRASE:
                    turn.pronouns.append(mention)
