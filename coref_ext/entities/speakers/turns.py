"""Groups quotations into turns of speech, and gathers the clues to each turn's speaker."""

from bisect import bisect_right
from dataclasses import dataclass, field

from coref_ext.document import Span
from coref_ext.entities.mentions import Role
from coref_ext.entities.names.naming import Names
from coref_ext.entities.partition import Partition
from coref_ext.text.lang.en.lexicon import BEFORE_SPEAKER, Gender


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
    listener_gender: Gender | None = None


class TurnFinder:
    """Reads the narration around quotations, to tell where the speaker changes."""

    def __init__(self, partition: Partition, names: Names) -> None:
        self._partition, self._table, self._names = partition, partition.table, names
        self._clauses, self._bounds = self._table.clauses, self._table.document.sentence_bounds

    def turns(self, depth: int) -> list[Turn]:
        """The turns among the quotations of one depth. Titles and borrowed phrases are in none."""
        table, paragraphs = self._table, [*self._table.paragraphs, len(self._table.document.words)]
        numbers = [number for number, quoted in enumerate(table.quotations) if quoted.depth == depth]
        spoken = []
        for number in numbers:
            span = table.quotations[number].span
            tag = self._tag_after(span)
            if tag is not None or self._clauses.is_speech(span) or self._clauses.leads_in(span.first - 2):
                spoken.append((number, tag))
        turns: list[Turn] = []
        end = 0  # of the last quotation, past its mark
        for place, (number, tag) in enumerate(spoken):
            span, _, resumes = table.quotations[number]
            paragraph = bisect_right(paragraphs, span.first)
            opening, start = span.first - 1, max(end, paragraphs[paragraph - 1])
            last = turns[-1] if turns else None
            is_same_paragraph = last is not None and end > paragraphs[paragraph - 1]
            lead = self._tag_before(start if start < opening or is_same_paragraph else end, opening, last)
            tag = lead if tag is None else tag
            actor = self._subject_before(start, opening, end if is_same_paragraph else None)
            clue = actor if tag is None else tag
            if last is None or not (resumes or (is_same_paragraph and self._goes_on(last, clue, opening - end))):
                last = Turn([], opening - end, bystanders=self._subjects(max(end, opening - 80), start)[-3:])
                turns.append(last)
            last.quotations.append(number)
            last.tag = tag if last.tag is None else last.tag
            last.actor = actor if last.actor is None else last.actor
            end = span.last + 2
            following = table.quotations[spoken[place + 1][0]].span.first if place + 1 < len(spoken) else None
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

    def _tag_after(self, quotation: Span) -> int | None:
        table = self._table
        if quotation.last + 2 >= len(table.quotation_at):
            return None
        start = self._clauses.tag_subject(quotation)
        if start is None or start >= len(table.quotation_at):
            return None
        if table.quotation_at[start] > table.quotation_at[quotation.last + 1]:
            return None
        if bisect_right(table.paragraphs, start) != bisect_right(table.paragraphs, quotation.last):
            return None
        mention = table.best_at(start)
        if mention is None and self._clauses.words[start] in BEFORE_SPEAKER:
            mention = table.best_at(start + 1)
        if mention is None or not self._clauses.is_tag(quotation, span := table.spans[mention]):
            return None
        return mention if table.gender(mention) is not Gender.NEUTER or self._clauses.speaks(span) else None

    def _tag_before(self, start: int, opening: int, last: Turn | None) -> int | None:
        """The subject in `Ann turned and said, "`."""
        if opening <= start or not self._clauses.leads_in(opening - 1):
            return None
        sentence = self._bounds[self._table.sentence_at[opening - 1]]
        if sentence < start and last is not None and last.tag is not None:
            return None  # it is the end of the last quotation's tag
        subjects = self._subjects(max(start, sentence), opening)
        speaking = [one for one in subjects if self._clauses.speaks(self._table.spans[one])]
        return speaking[-1] if speaking else next(iter(subjects), None)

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
        table, found = self._table, []
        for index in range(start, stop):
            mention = table.best_at(index) if index in table.starting else None
            if mention is not None and self._may_speak(mention) and self._clauses.is_subject(table.spans[mention]):
                found.append(mention)
        return found

    def _may_speak(self, mention: int) -> bool:
        table, entity = self._table, self._partition.get(mention)
        if table.roles[mention] is not Role.PHRASE:
            return table.roles[mention] is Role.SPEAKER or table.is_he_or_she(mention)
        if entity is not None and (entity.is_person or entity.is_gendered):
            return True
        return table.probabilities[mention] > 0.2 and self._clauses.speaks(table.spans[mention])

    def _read(self, turn: Turn, number: int) -> None:
        table, spelled = self._table, self._names.spelled
        first, last = table.quotations[number].span
        for index in range(first, last + 1):
            if table.quotation_at[index] != number:
                continue
            if (gender := self._clauses.addressed_gender(index)) is not None:
                turn.listener_gender = gender
            for mention in table.starting.get(index, ()):
                if mention in spelled and self._partition[mention].is_person:
                    name = spelled[mention][1]
                    if not self._clauses.is_self_introduction(name):
                        (turn.called if self._clauses.is_vocative(name) else turn.discussed).append(mention)
                elif table.roles[mention] is not Role.PHRASE:
                    turn.pronouns.append(mention)
