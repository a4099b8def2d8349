"""Chooses the mentions to replace, and makes the edits."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from coref_ext.document import Cluster, Document, Span
from coref_ext.entities.grouping import Grouping, Quotation
from coref_ext.errors import InputError
from coref_ext.markup.editing import escape, is_editable
from coref_ext.markup.subtitles import is_subtitles, repeated_captions
from coref_ext.rewriting.calibration import calibrated
from coref_ext.rewriting.edits import Edit, Rewritten
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.rewriting.referents import Candidate, find_candidates
from coref_ext.rewriting.surface_forms import SurfaceForm, SurfaceRealiser
from coref_ext.rewriting.targets import Targets
from coref_ext.text.lang import is_english
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.mentions import Kind
from coref_ext.text.lang.en.word_classes import APOSTROPHE_S, ARTICLES, POSSESSIVE_MARKERS
from coref_ext.text.lang.identification import languages_of
from coref_ext.text.names import as_read
from coref_ext.text.quotations import find_quotations
from coref_ext.text.tokenize import with_sentences
from coref_ext.text.words import word_at


def check_language(document: Document) -> None:
    """Raises an `InputError` unless the document is English."""
    if not is_english(document.language):
        raise InputError(
            f'rewriting is for English only, and the language is "{document.language}": '
            "`allennlp predict coref://multilingual`, without `resolve`, gives its entities"
        )


def rewritten(document: Document, grouping: Grouping, options: RewriteOptions) -> Rewritten:
    """The document's text, with the edits that put names in place of mentions."""
    check_language(document)
    mention_of = dict(_Rewriter(with_sentences(document), grouping, options).edits())
    if (
        document.source.format == "webvtt"
        and document.source.prose is not None
        and is_subtitles(source := document.as_text.text)
    ):
        copies = zip(mention_of, repeated_captions(source, [(one.start, one.end) for one in mention_of]), strict=True)
        mention_of |= {one._replace(start=at, end=end): mention_of[one] for one, places in copies for at, end in places}
    return Rewritten(document.as_text.text, sorted(mention_of), mention_of)


def rewrite(document: Document, clusters: Sequence[Cluster], **options: Any) -> str:
    """`document.as_text` with names in place of pronouns, for bare clusters. The keywords are `RewriteOptions`'."""
    return rewritten(document, Grouping(list(clusters), []), RewriteOptions().updated(options)).text


class _Rewriter:
    def __init__(self, document: Document, grouping: Grouping, options: RewriteOptions) -> None:
        self.document, self.words, self.options = document, document.words, options
        self.quotations = grouping.quotations or [Quotation(span) for span in find_quotations(document)]
        self.candidates = calibrated(document, find_candidates(document, grouping, options.wants_nouns))
        self.targets = Targets(document, self.candidates)
        self.realiser = SurfaceRealiser(self.targets, self._speakers(), options.speaker_pronouns)
        self.spelling, self._word = self.targets.spelling, partial(word_at, document.words)

    def edits(self) -> Iterator[tuple[Edit, Span]]:
        taken = self._kept_words()
        named = self._named_in_sentences() if self.options.once_per_sentence else set()
        for candidate in self.targets.chosen(self.options):
            mention, referent, confidence = candidate
            first = mention.core.first
            name = self.realiser.at(first, referent)
            if name is None or (confidence := round(confidence * name.confidence, 3)) < self.options.min_confidence:
                continue
            # "Marcus thinks I'm done" would be about two people, so a speaker's pronouns all go.
            sentence, _ = self.spelling.sentence_of(first)
            is_repeat = all((sentence, member.key) in named for member in referent.members or [referent])
            if is_repeat and self.words[first].lower() not in pronouns.SPEAKER:
                continue
            changes = self._pronoun(candidate, name) if mention.kind is Kind.PRONOUN else self._noun(candidate, name)
            places = [index for span in changes for index in range(span.first, span.last + 1)]
            if not changes or not taken.isdisjoint(places) or not all(is_editable(self.document, s) for s in changes):
                continue
            taken.update(places)
            if self.options.once_per_sentence:
                named.update((sentence, key) for key in name.keys)
            for span, text in changes.items():
                text = escape(self.document, span, self._before_stop(text, span))
                yield Edit(*self.document.characters(span), text, referent.number, confidence), mention.span

    def _speakers(self) -> list[object]:
        """For each word, who says it: what "my" and "your" depend on."""
        speakers: list[object] = [*(self.document.speakers or [None] * len(self.words))]
        for span, speaker, *_ in self.quotations:
            speakers[span.first : span.last + 1] = [("quoted", speaker or span)] * (span.last - span.first + 1)
        return speakers

    def _kept_words(self) -> set[int]:
        """Other languages; headings, which links may point to; and with `keep_quotations` all that is quoted."""
        kinds = ("heading", "quote") if self.options.keep_quotations else ("heading",)
        runs = [range(start, stop) for start, stop, kind in self.document.source.blocks or [] if kind in kinds]
        runs += [range(start, stop) for start, stop, _ in languages_of(self.document).foreign]
        if self.options.keep_quotations:
            runs += [range(one.span.first, one.span.last + 1) for one in self.quotations]
        return {index for run in runs for index in run}

    def _named_in_sentences(self) -> set[tuple[int, object]]:
        """(a sentence's first word, an entity) wherever the input itself has the name, or a form of it."""
        places: list[tuple[int, object]] = []
        for mention, referent, _ in self.candidates.values():
            is_described = referent.span is not None and referent.entity.name.kind is Kind.DESCRIPTION
            if mention.kind is Kind.PROPER or (mention.kind is Kind.DESCRIPTION and is_described):
                places.append((mention.core.first, referent.key))
            places += [(member.span.first, member.key) for member in referent.members if member.span]
        return {(self.spelling.sentence_of(index)[0], key) for index, key in places}

    def _before_stop(self, text: str, span: Span) -> str:
        """The stop of "Inc." also ends the sentence."""
        return text.removesuffix(".") if self._word(span.last + 1) == "." else text

    def _opens_sentence(self, index: int) -> bool:
        is_capital = not self.words[index].islower()
        return self.spelling.opens_sentence(index) and (is_capital or index in self.spelling.sentence_starts)

    def _pronoun(self, candidate: Candidate, name: SurfaceForm) -> dict[Span, str]:
        index = candidate.mention.core.first
        word = self.words[index]
        changed = self.realiser.for_pronoun(index, candidate.referent, name) or {}
        if len(word) > 1 and word.isupper():
            changed = {place: text.upper() for place, text in changed.items()}
        elif changed and (self._opens_sentence(index) if word == "I" else word[0].isupper()):
            changed[index] = self.spelling.as_opening(changed[index])
        return {Span(place, place): text for place, text in changed.items()}

    def _noun(self, candidate: Candidate, name: SurfaceForm) -> dict[Span, str]:
        mention = candidate.mention
        first, last = mention.core
        text: str | None = name.text
        marker = self._word(last + 1)
        is_marked = mention.span.last == last + 1 or (mention.kind <= Kind.DESCRIPTION and len(marker) == 2)
        if marker in POSSESSIVE_MARKERS and is_marked:
            last, text = last + 1, name.possessive
        elif self._word(last).endswith(APOSTROPHE_S) and marker.isalpha() and last == first:
            text = name.possessive  # the marker was not split from its word
        if text is None:
            return {}
        if self._word(first - 1) in ARTICLES and text.lower().startswith("the "):
            text = text[4:]  # "the [IQA] website"
        span, text = Span(first, last), self.spelling.as_opening(text) if self._opens_sentence(first) else text
        return {} if text == as_read(self.document, span) else {span: text}
