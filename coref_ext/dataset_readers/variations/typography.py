"""Variations in how a text is typed. Who refers to whom stays as it was."""

from dataclasses import replace
from random import Random

from coref_ext.dataset_readers.passage import Passage
from coref_ext.dataset_readers.variations.variation import Variation, respelt
from coref_ext.document import Block, Span
from coref_ext.text.lang.en.counterparts import HEADINGS
from coref_ext.text.lang.en.pronouns import is_pronoun
from coref_ext.text.lang.en.word_classes import FUNCTION_WORDS, POSSESSIVE_MARKERS, is_punctuation

LONGEST_RUN_ON = 60  # words


@Variation.register("short")
class Short(Variation):
    """Texts of one to three sentences, each read with nothing around it."""

    def __call__(self, passage: Passage, chance: Random) -> list[Passage]:
        """Cuts the passage into several."""
        if passage.known_pairs is not None:  # these windows are short already
            return [passage]
        bounds, texts, first = passage.document.sentence_bounds, [], 0
        while first < len(bounds) - 1:
            last = min(first + chance.choice((1, 2, 2, 3)), len(bounds) - 1)
            texts.append(passage.excerpt(bounds[first], bounds[last]))
            first = last
        return texts


@Variation.register("comma_splices")
class CommaSplices(Variation):
    """A comma for the full stop, mostly where the next sentence opens with a pronoun."""

    def __call__(self, passage: Passage, chance: Random) -> list[Passage]:
        """So "She won. He cheered" becomes "She won, he cheered"."""
        words, changes, run_on = passage.document.words, {}, set()
        for start in _joinable(passage):
            if words[start - 1] == "." and chance.random() < (0.8 if is_pronoun(words[start]) else 0.2):
                run_on.add(start)
                changes[start - 1] = [","]
                if words[start] != "I" and (is_pronoun(words[start]) or words[start].lower() in FUNCTION_WORDS):
                    changes[start] = [words[start].lower()]
        return [respelt(passage, changes, run_on)]


@Variation.register("lower_case")
class LowerCase(Variation):
    """No capitals at all."""

    def __call__(self, passage: Passage, chance: Random) -> list[Passage]:
        """So "Mara won" becomes "mara won"."""
        return [respelt(passage, {place: [word.lower()] for place, word in enumerate(passage.document.words)})]


@Variation.register("upper_case")
class UpperCase(Variation):
    """Everything in capitals."""

    def __call__(self, passage: Passage, chance: Random) -> list[Passage]:
        """So "Mara won" becomes "MARA WON"."""
        return [respelt(passage, {place: [word.upper()] for place, word in enumerate(passage.document.words)})]


@Variation.register("unpunctuated")
class Unpunctuated(Variation):
    """No punctuation and, `lowered` of the time, no capitals. Half of the time the sentences run on too."""

    def __init__(self, probability: float = 1.0, lowered: float = 0.8) -> None:
        super().__init__(probability)
        self.lowered = lowered

    def __call__(self, passage: Passage, chance: Random) -> list[Passage]:
        """So "Yes, Mara won." becomes "yes mara won"."""
        run_on = set(_joinable(passage)) if chance.random() < 0.5 else set()
        return [unpunctuated(passage, chance.random() < self.lowered, run_on)]


def unpunctuated(passage: Passage, lowered: bool, run_on: set[int]) -> Passage:
    """The passage without punctuation, and with no sentence break at the words `run_on`."""
    changes = {
        place: [] if is_punctuation(word) and word not in POSSESSIVE_MARKERS else [word.lower() if lowered else word]
        for place, word in enumerate(passage.document.words)
    }
    return respelt(passage, changes, run_on)


@Variation.register("heading")
class Heading(Variation):
    """A heading above the text, which nothing refers to."""

    def __call__(self, passage: Passage, chance: Random) -> list[Passage]:
        """Puts one first, and moves every label along."""
        old = passage.document
        if not old.words:
            return [passage]
        heading = chance.choice(HEADINGS).split()
        size = len(heading)

        def moved(span: Span) -> Span:
            return Span(span.first + size, span.last + size)

        old_blocks = old.source.blocks or [Block(0, len(old.words))]
        blocks = [Block(start + size, stop + size, kind) for start, stop, kind in old_blocks]
        annotations, soft_labels = old.labels.annotations, old.labels.soft_labels
        document = replace(
            old.excerpt(0, len(old.words)),
            sentences=[heading, *old.sentences],
            clusters=old.clusters and [list(map(moved, cluster)) for cluster in old.clusters],
            speakers=old.speakers and [None] * size + old.speakers,
        )
        document = document.with_source(blocks=[Block(0, size, "heading"), *blocks], format="text").with_labels(
            annotations=annotations and {moved(span): one._replace(head=None) for span, one in annotations.items()},
            soft_labels=soft_labels and {moved(span): one for span, one in soft_labels.items()},
            parse=None,
        )
        pairs = passage.known_pairs and [
            pair._replace(pronoun=moved(pair.pronoun), other=moved(pair.other)) for pair in passage.known_pairs
        ]
        return [replace(passage, document=document, cut_from=None, known_pairs=pairs)]


def _joinable(passage: Passage) -> list[int]:
    """The starts of the sentences that could run on from the one before: in one block, and by one speaker."""
    document, starts, opened = passage.document, [], 0
    breaks, speakers = {block.start for block in document.source.blocks or []}, document.speakers
    for start, stop in zip(document.sentence_bounds[1:-1], document.sentence_bounds[2:], strict=True):
        is_apart = start in breaks or (speakers is not None and speakers[start - 1] != speakers[start])
        if is_apart or stop - opened > LONGEST_RUN_ON:
            opened = start
        else:
            starts.append(start)
    return starts
