"""`Document` and `Span`: the one type that every part speaks."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import accumulate, chain, pairwise, repeat
from typing import Any, NamedTuple, TypeVar

Derived = TypeVar("Derived")


class Span(NamedTuple):
    """Words `first` to `last`, inclusive and counted over the document."""

    first: int
    last: int

    def contains(self, other: Span) -> bool:
        """Whether `other` lies within this span, or is equal to it."""
        return self.first <= other.first and other.last <= self.last


Cluster = list[Span]


def spans_from(firsts: Iterable[int], lasts: Iterable[int]) -> list[Span]:
    """Many spans at once, without the Python call that `Span(first, last)` makes for each."""
    return list(map(tuple.__new__, repeat(Span), zip(firsts, lasts, strict=True)))


class RawText(NamedTuple):
    """A text, and for each word the (start, end) that slices it out."""

    text: str
    offsets: list[tuple[int, int]]


class Prose(NamedTuple):
    """A raw text as a reader sees it, without its markup, and each word's (start, end) in that."""

    text: str
    offsets: list[tuple[int, int]]
    fixed: frozenset[int] = frozenset()  # words that no edit may touch, such as code
    in_html: frozenset[int] = frozenset()  # words of the HTML blocks in a Markdown text
    languages: tuple[tuple[int, str], ...] = ()  # (first word, code) of each block whose markup declares one


class PronounChoice(NamedTuple):
    """All that a GAP row says: whether the pronoun refers to each of two names."""

    pronoun: Span
    names: tuple[Span, Span]
    refers: tuple[bool, bool]


class CastMember(NamedTuple):
    """Someone whom the user names in advance."""

    name: str
    aliases: tuple[str, ...] = ()


class Block(NamedTuple):
    """Words `start` up to `stop` as a unit of layout: a "paragraph", a "heading", a "turn" of speech, and so on."""

    start: int
    stop: int
    kind: str = "paragraph"


class Annotation(NamedTuple):
    """What a corpus says of a mention beside its entity."""

    type: str | None = None  # such as "person"
    head: int | None = None  # a word, counted over the document


NO_HEAD = -1


class Parse(NamedTuple):
    """Each word's Penn tag, its head, and its relation to that head in Universal Dependencies."""

    tags: list[str]
    heads: list[int]  # words, counted over the document. A root has `NO_HEAD`.
    relations: list[str]

    def excerpt(self, start: int, stop: int) -> Parse:
        """Words `start` up to `stop`. One whose head lies outside becomes a root."""
        heads = [head - start if start <= head < stop else NO_HEAD for head in self.heads[start:stop]]
        return Parse(self.tags[start:stop], heads, self.relations[start:stop])

    @staticmethod
    def join(parts: Iterable[Parse]) -> Parse:
        """The parse of several texts, end to end."""
        whole = Parse([], [], [])
        for tags, heads, relations in parts:
            whole.heads.extend(head if head == NO_HEAD else head + len(whole.tags) for head in heads)
            whole.tags.extend(tags)
            whole.relations.extend(relations)
        return whole


class SoftLabel(NamedTuple):
    """A teacher model's probabilities for one span, which a student model learns from."""

    entity: int  # a span with no link has a number to itself
    mention: float  # the probability that it is in a cluster
    antecedents: tuple[tuple[int, float], ...] = ()  # (entity, the probability that its antecedent is there)
    referring: float = 0.0  # the probability that it is a mention where singletons count
    type: str | None = None


class EmptyNode(NamedTuple):
    """CoNLL-U's row for a word that is left unsaid, such as a dropped subject. No `Span` counts it."""

    sentence: int
    after: int  # how many of the sentence's words come before it
    form: str = "_"
    deps: str = "_"  # its parents in the sentence, as the DEPS column has them: "9:nsubj"


class NodeMention(NamedTuple):
    """A mention as CorefUD has it. Its numbers count nodes: the document's words and empty nodes together."""

    parts: tuple[Span, ...]  # in order, with a gap between each two
    head: int | None = None
    type: str | None = None

    @property
    def nodes(self) -> list[int]:
        """Every node of the mention, in order."""
        return [node for first, last in self.parts for node in range(first, last + 1)]


class Treebank(NamedTuple):
    """The CoNLL-U that a document was read from."""

    lines: list[list[str]]  # each sentence's comments and rows, then any comments after the last
    entity_fields: str | None  # the `global.Entity` in force
    entity_ids: frozenset[str]
    as_read: Document  # shows what has been changed since


@dataclass(frozen=True)
class Source:
    """The text that a document's words were cut from, and its layout."""

    raw: RawText | None = None  # the untouched input. None where the words were given.
    format: str | None = None  # what `raw` was read as, such as "text" or "markdown"
    # With a format, the words are cut from this: `raw` may spell one as "&amp;", or split it over two lines.
    prose: Prose | None = None
    blocks: list[Block] | None = None  # they cover the words in order, and each is whole sentences
    has_sentences: bool = True  # False where none are marked, and `sentences` is one run of all the words
    # Where the words open with a line's `context`: the document that follows it, which a result is cut back to.
    new_text: Document | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Labels:
    """What a corpus or a model says of a document, beyond its clusters."""

    # Types and heads. They may be of more mentions than `clusters` has, such as singletons.
    annotations: dict[Span, Annotation] | None = None
    pronoun_choice: PronounChoice | None = None
    soft_labels: dict[Span, SoftLabel] | None = field(default=None, repr=False)  # in model-labelled text
    # A predicted line's "entities" and "quotations", unchecked.
    findings: dict[str, Any] | None = field(default=None, compare=False, repr=False)
    parse: Parse | None = field(default=None, compare=False, repr=False)  # GUM's, or a syntax head's


@dataclass(frozen=True)
class ConllDetails:
    """What only CoNLL and CoNLL-U files hold. An excerpt has none of it."""

    # The "#begin document" line as written, where it is not the one that the id would get.
    header: str | None = field(default=None, compare=False)
    sentence_ids: list[str] | None = None
    empty_nodes: list[EmptyNode] | None = None
    # The entities, where `clusters` cannot hold them whole. Read them with `formats.conllu.nodes.node_clusters`.
    node_clusters: list[list[NodeMention]] | None = None
    treebank: Treebank | None = field(default=None, compare=False, repr=False)
    # Where `words` are the nodes of another document, as a model is given them: that document.
    nodes_of: Document | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Document:
    """Words in sentences, and what is known of them. Treat the lists as read-only."""

    sentences: list[list[str]]
    id: str | None = None
    clusters: list[Cluster] | None = None  # None: not labelled. No span stands in two clusters, or twice in one.
    speakers: list[str | None] | None = None  # one for each word; None is an unknown speaker
    genre: str | None = None
    mentions: list[Span] | None = None  # where given, the only spans to cluster
    language: str | None = None  # a code such as "nb". None is read as English.
    cast: list[CastMember] | None = None  # a line's `characters`
    source: Source = Source()
    labels: Labels = Labels()
    conll: ConllDetails = ConllDetails()

    def __getstate__(self) -> dict[str, Any]:
        """What was worked out for it is left out of a pickle: it is quicker to work out again than to send."""
        return {one.name: getattr(self, one.name) for one in fields(self)}

    def with_source(self, **changes: Any) -> Document:
        """A copy with these fields of `source` changed."""
        return self._with_same_words(source=replace(self.source, **changes))

    def with_labels(self, **changes: Any) -> Document:
        """A copy with these fields of `labels` changed."""
        return self._with_same_words(labels=replace(self.labels, **changes))

    def with_conll(self, **changes: Any) -> Document:
        """A copy with these fields of `conll` changed."""
        return self._with_same_words(conll=replace(self.conll, **changes))

    def _with_same_words(self, **changes: Any) -> Document:
        copy = replace(self, **changes)
        vars(copy).update({name: vars(self)[name] for name in ("words", "sentence_bounds") if name in vars(self)})
        return copy

    @cached_property
    def words(self) -> list[str]:
        """The words of all the sentences. A `Span` indexes this list."""
        return list(chain.from_iterable(self.sentences))

    @cached_property
    def sentence_bounds(self) -> list[int]:
        """The first word of each sentence, then the number of words."""
        return [0, *accumulate(map(len, self.sentences))]

    @cached_property
    def as_text(self) -> RawText:
        """The raw text, or else the words joined by single spaces."""
        if self.source.raw is not None:
            return self.source.raw
        starts = accumulate((len(word) + 1 for word in self.words), initial=0)
        return RawText(" ".join(self.words), [(start, after - 1) for start, after in pairwise(starts)])

    @cached_property
    def as_prose(self) -> Prose:
        """`as_text` without its markup."""
        return self.source.prose or Prose(*self.as_text)

    def derived(self, compute: Callable[[Document], Derived]) -> Derived:
        """`compute(self)`, worked out once for this document."""
        known = vars(self).setdefault("_derived", {})
        if compute not in known:
            known[compute] = compute(self)
        return known[compute]

    def characters(self, span: Span) -> tuple[int, int]:
        """The (start, end) that slices `span` out of `as_text`."""
        offsets = self.as_text.offsets
        return offsets[span.first][0], offsets[span.last][1]

    def text_of(self, span: Span) -> str:
        """The span as it is written in `as_text`."""
        start, end = self.characters(span)
        return self.as_text.text[start:end]

    def excerpt(self, start: int, stop: int) -> Document:
        """Words `start` up to `stop` as a document, with the spans that lie wholly inside."""

        def inside(spans: list[Span]) -> list[Span]:
            return [Span(first - start, last - start) for first, last in spans if start <= first and last < stop]

        def moved(table: dict[Span, Any]) -> dict[Span, Any]:
            return {span: value for old, value in table.items() for span in inside([old])}

        source, labels = self.source, self.labels
        blocks = None if source.blocks is None else _blocks_within(source.blocks, start, stop)
        annotations = labels.annotations and {
            span: one if one.head is None else one._replace(head=one.head - start)
            for span, one in moved(labels.annotations).items()
        }
        bounds = self.sentence_bounds
        cuts = [start, *bounds[bisect_right(bounds, start) : bisect_left(bounds, stop)], stop]
        return Document(
            sentences=[self.words[left:right] for left, right in pairwise(cuts) if left < right],
            id=self.id,
            clusters=None if self.clusters is None else [kept for kept in map(inside, self.clusters) if kept],
            speakers=None if self.speakers is None else self.speakers[start:stop],
            genre=self.genre,
            mentions=None if self.mentions is None else inside(self.mentions),
            language=self.language,
            cast=self.cast,
            source=Source(format=source.format, blocks=blocks, has_sentences=source.has_sentences),
            labels=Labels(
                annotations,
                soft_labels=labels.soft_labels and moved(labels.soft_labels),
                parse=labels.parse and labels.parse.excerpt(start, stop),
            ),
        )


def _blocks_within(blocks: list[Block], start: int, stop: int) -> list[Block]:
    first = bisect_right(blocks, start, key=lambda block: block.stop)
    last = bisect_left(blocks, stop, key=lambda block: block.start)
    cut = (Block(max(left, start) - start, min(right, stop) - start, kind) for left, right, kind in blocks[first:last])
    return [block for block in cut if block.start < block.stop]
