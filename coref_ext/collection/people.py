"""The people among a book's entities."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from coref_ext.document import Block, Cluster, Document, Span
from coref_ext.entities.grouping import Quotation
from coref_ext.resolution import Resolution
from coref_ext.text.lang.en.pronouns import ONE_SPEAKER, is_pronoun
from coref_ext.text.names import as_read
from coref_ext.text.sentences import sentence_around

NARRATOR = "the narrator"
# A narrator says "I" at least this often, outside quotations. The writer of a letter in the story does not.
NARRATOR_WORDS = 200


class Person(NamedTuple):
    """One of a book's people, with how many quotations they speak."""

    entity: int  # an index into the resolution's entities
    name: str
    aliases: tuple[str, ...]
    mentions: Cluster
    quotations: int


def find_people(result: Resolution, min_mentions: int = 1) -> list[Person]:
    """The most mentioned first. The nameless count only if they speak or narrate: the rest are mostly stray pieces."""
    if (grouping := result.grouping) is None:
        return []
    words, spoken = result.document.words, Counter(quotation.entity for quotation in grouping.quotations)
    quoted = {word for one in grouping.quotations for word in range(one.span.first, one.span.last + 1)}
    people = []
    for index in grouping.people:
        entity, mentions = result.entities[index], sorted(result.clusters[index])
        narrating = sum(words[first].lower() in ONE_SPEAKER and first not in quoted for first, _ in mentions)
        is_narrator = index not in grouping.names and narrating * NARRATOR_WORDS > len(words) - len(quoted)
        counts = index in grouping.names or is_narrator or (spoken[index] and not is_pronoun(entity.name))
        if counts and len(mentions) >= min_mentions:
            name = NARRATOR if is_narrator else entity.name
            people.append(Person(index, name, entity.aliases, mentions, spoken[index]))
    return sorted(people, key=lambda person: (-len(person.mentions), person.mentions[0]))


def named_quotations(result: Resolution, people: Sequence[Person]) -> Iterator[Quotation]:
    """The result's quotations, with each speaker as `people` call them. One with no name has no confidence."""
    names: dict[int | None, str] = {person.entity: person.name for person in people}
    for quotation in result.grouping.quotations if result.grouping else []:
        name = names.get(quotation.entity, quotation.speaker)
        yield quotation._replace(speaker=name, confidence=quotation.confidence if name else None)


def line_with_people(result: Resolution, people: Sequence[Person]) -> dict[str, Any]:
    """The result's JSON line, for a page that agrees with the tables on who is a person, and on their names."""
    line = result.to_json()
    for person in people:
        line["entities"][person.entity] |= {"name": person.name, "type": "person"}
    for quotation, named in zip(line["quotations"], named_quotations(result, people), strict=True):
        quotation |= {"speaker": named.speaker, "confidence": named.confidence}
    return line


class Places:
    """Where a word stands, in a reader's terms."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._line_starts = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", document.as_text.text))]
        self._headings = [block for block in document.source.blocks or [] if block.kind == "heading"]
        self._titles = dict(zip(self._headings, _titles(document, self._headings), strict=True))

    def first_appearance(self, person: Person) -> int:
        """The first word of the first mention by name outside a heading. A link to an earlier pronoun is less sure."""
        names = "|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in (person.name, *person.aliases))
        pattern = re.compile(names, re.I)
        for span in person.mentions:
            heading = self._heading_before(span.first)
            if (heading is None or heading.stop <= span.first) and pattern.search(as_read(self._document, span)):
                return span.first
        return person.mentions[0].first

    def line(self, word: int) -> int:
        """Counted from 1, as an editor does."""
        return bisect_right(self._line_starts, self._document.as_text.offsets[word][0])

    def heading(self, word: int) -> str:
        """The last heading at or before the word, if there is one."""
        heading = self._heading_before(word)
        return "" if heading is None else self._titles[heading]

    def sentence(self, word: int, reach: int = 15) -> str:
        """The word's sentence, cut to `reach` words on either side."""
        start, stop = sentence_around(self._document.sentence_bounds, word)
        first, last = max(start, word - reach), min(stop - 1, word + reach)
        return "… " * (first > start) + as_read(self._document, Span(first, last)) + " …" * (last < stop - 1)

    def _heading_before(self, word: int) -> Block | None:
        passed = bisect_right(self._headings, word, key=lambda block: block.start)
        return self._headings[passed - 1] if passed else None


def _titles(document: Document, headings: list[Block]) -> Iterator[str]:
    """A heading directly above another stands over those that follow: "VOLUME II, CHAPTER I"."""
    above = None
    for previous, heading in zip([None, *headings], headings, strict=False):
        if previous and previous.stop == heading.start:
            above = previous
        # "CHAPTER I" is not over "CHAPTER II".
        if above and document.words[above.start] == document.words[heading.start]:
            above = None
        yield ", ".join(as_read(document, Span(one.start, one.stop - 1)) for one in (above, heading) if one)
