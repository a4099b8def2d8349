"""What a model found in a document, in the terms that users work with."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from coref_ext.document import Annotation, Cluster, Document, NodeMention, Span
from coref_ext.entities.grouping import Grouping, Identity, Name
from coref_ext.formats.conllu.nodes import Nodes
from coref_ext.formats.conllu.syntax import with_predictions
from coref_ext.formats.json.corefud import corefud_to_json
from coref_ext.formats.json.lines import text_to_json
from coref_ext.rewriting.context import InContext
from coref_ext.rewriting.edits import Edit, Rewritten
from coref_ext.rewriting.options import RewriteOptions
from coref_ext.rewriting.rewriter import rewritten
from coref_ext.text.lang.identification import languages_of
from coref_ext.text.names import name_of


class Mention(NamedTuple):
    """One place where the text refers to an entity. `start` and `end` slice `text` out of the input."""

    text: str
    start: int
    end: int
    confidence: float


class Entity(NamedTuple):
    """Someone or something, with its mentions and the other forms of its name. Only some models give a `type`."""

    name: str
    mentions: list[Mention]
    aliases: tuple[str, ...] = ()
    type: str | None = None


class _QuoteItems(NamedTuple):
    start: int
    end: int
    speaker: str | None


class Quote(_QuoteItems):
    """`start` and `end` slice quoted speech, without its marks, out of the input. `speaker` is a name, if known.

    It unpacks as those three. `confidence`, in the speaker, is only an attribute, as some of `os.stat_result`'s are.
    """

    confidence: float | None = None

    def __new__(cls, start: int, end: int, speaker: str | None, confidence: float | None = None) -> "Quote":
        """A tuple of the first three."""
        quote = super().__new__(cls, start, end, speaker)
        quote.confidence = confidence
        return quote


@dataclass(frozen=True)
class Resolution:
    """A document with its predicted clusters, from which come its entities, quotations and rewritten text."""

    document: Document
    clusters: list[Cluster]
    confidences: list[list[float]]  # shaped like `clusters`
    # allennlp-models' `top_spans`, `antecedent_indices` and `predicted_antecedents`, as tensors
    tree: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    # What the entity builder found beside the clusters. None where they came from elsewhere.
    grouping: Grouping | None = field(default=None, repr=False, compare=False)
    # How `resolved` is written. The methods' keywords change these for one call.
    options: RewriteOptions = field(default_factory=RewriteOptions, repr=False, compare=False)
    # Where the model took empty nodes for words: its result over those. This one has only the mentions of words.
    on_nodes: "Resolution | None" = field(default=None, repr=False, compare=False)
    # Where the text came with a context: what was found in both, which rewriting takes its names from.
    in_context: InContext | None = field(default=None, repr=False, compare=False)

    def without_context(self) -> "Resolution":
        """The result for the new text alone, where the model was given a context before it."""
        if (new := self.document.source.new_text) is None:
            return self
        whole, parse = InContext(self.document, new, self._grouping), self.document.labels.parse
        document = new.with_labels(parse=parse and parse.excerpt(whole.start, len(self.document.words)))
        tree = {key: value - whole.start if key == "top_spans" else value for key, value in self.tree.items()}
        own = whole.grouping
        return Resolution(document, own.clusters, own.confidences, tree, own, self.options, in_context=whole)

    def on_words(self) -> "Resolution":
        """The result without the empty nodes, such as dropped subjects, that the model was given as words."""
        if (document := self.document.conll.nodes_of) is None:
            return self
        if not document.conll.empty_nodes:
            return replace(self, document=document.with_labels(parse=self.document.labels.parse))
        nodes, seen, entities = Nodes(document), set(), []
        for cluster, confidences in zip(self.clusters, self.confidences, strict=True):
            entity: dict[Span, float] = {}
            for span, confidence in zip(cluster, confidences, strict=True):
                if (words := nodes.words(NodeMention((span,)))) and words not in seen:
                    seen.add(words)
                    entity[words] = confidence
            entities += [entity] if entity else []
        clusters, sure = [list(entity) for entity in entities], [list(entity.values()) for entity in entities]
        return Resolution(document, clusters, sure, self.tree, options=self.options, on_nodes=self)

    def to_document(self) -> Document:
        """The document with these clusters for its labels, and a head for each mention: what `write_file` takes."""
        if self.on_nodes is not None and self.on_nodes.on_words().clusters == self.clusters:
            return self.on_nodes.to_document()
        known = dict(self.grouping.annotations) if self.grouping else {}
        for cluster, type in zip(self.clusters, self._types, strict=True) if self._grouping.typed else ():
            known |= {span: Annotation(type, known[span].head if span in known else None) for span in cluster}
        return with_predictions(self.document, self.clusters, known)

    def with_options(self, options: RewriteOptions) -> "Resolution":
        """A copy with these options. Any singletons come after the linked entities, which so keep their numbers."""
        linked, parse = self._grouping, self.document.labels.parse
        alone = linked.typed.singletons(linked.clusters, parse) if options.singletons and linked.typed else {}
        clusters = [*linked.clusters, *([span] for span in sorted(alone))]
        confidences = [*linked.confidences, *([alone[span]] for span in sorted(alone))]
        return replace(self, clusters=clusters, confidences=confidences, options=options)

    def with_identities(self, identities: dict[int, Identity]) -> "Resolution":
        """A copy in which these entities, by index, have a collection's names and ids."""
        return replace(self, grouping=replace(self._grouping, identities=identities))

    @cached_property
    def entities(self) -> list[Entity]:
        """One for each cluster, in the same order."""
        document, (text, offsets), entities = self.document, self.document.as_text, []
        for number, (cluster, confidences) in enumerate(zip(self.clusters, self.confidences, strict=True)):
            name = self._grouping.names.get(number) or Name(name_of(document, cluster))
            if (known := self._grouping.identities.get(number)) and known.name != name.text:
                name = Name(known.name, aliases=tuple(one for one in (name.text, *name.aliases) if one != known.name))
            mentions = []
            for (first, last), confidence in zip(cluster, confidences, strict=True):
                start, end = offsets[first][0], offsets[last][1]
                mentions.append(Mention(text[start:end], start, end, round(confidence, 3)))
            entities.append(Entity(name.text, mentions, tuple(name.aliases), self._types[number]))
        return entities

    @cached_property
    def quotations(self) -> list[Quote]:
        """The quoted speech in the text, with who says it."""
        return [
            Quote(*self.document.characters(one.span), one.speaker, one.confidence if one.speaker else None)
            for one in self._grouping.quotations
        ]

    @cached_property
    def language(self) -> str:
        """The code of the language that most of the text is in, such as "en"."""
        return languages_of(self.document).main

    @property
    def warning(self) -> str | None:
        """What to tell someone who took this text for English, or None if it is."""
        if self.language == "en":
            return None
        return (
            f'the text\'s language is "{self.language}", and names replace pronouns only in English. '
            "For its entities, use the model coref://multilingual"
        )

    @property
    def resolved(self) -> str:
        """The text, with names in place of pronouns."""
        return self._rewritten.text

    def rewrite(self, **options: Any) -> str:
        """`resolved`, with other options. The keywords are those of `RewriteOptions`."""
        return self.rewritten(**options).text

    def edits(self, **options: Any) -> list[Edit]:
        """The changes that turn the input into `rewrite(**options)`, in order."""
        return list(self.rewritten(**options).edits)

    def rewritten(self, **options: Any) -> Rewritten:
        """The rewritten text together with its edits, and the map from its offsets to the input's."""
        return self._rewritten_with(self.options.updated(options))

    def source_offset(self, offset: int) -> int:
        """Where the character at `offset` of `resolved` stands in the input."""
        return self._rewritten.source_offset(offset)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """The (start, end) in the input of `resolved[start:end]`, so that a chunk can cite its source."""
        return self._rewritten.source_span(start, end)

    def to_json(self, options: RewriteOptions | None = None) -> dict[str, Any]:
        """The line that `allennlp predict` writes. Given options, it has `resolved` and `edits` too."""
        if options is not None and options.singletons != self.options.singletons:
            return self.with_options(options).to_json(options)
        line: dict[str, Any] = {
            **({} if self.document.id is None else {"id": self.document.id}),
            "document": self.document.words,
            "clusters": [list(map(list, cluster)) for cluster in self.clusters],
            "entities": [
                {
                    "name": entity.name,
                    "aliases": list(entity.aliases),
                    **({} if entity.type is None else {"type": entity.type}),
                    "mentions": [
                        {"text": text, "start": start, "end": end, "confidence": confidence}
                        for text, start, end, confidence in entity.mentions
                    ],
                }
                for entity in self.entities
            ],
            "quotations": [quote._asdict() | {"confidence": quote.confidence} for quote in self.quotations],
        }
        for number, known in self._grouping.identities.items():
            if number < len(self.clusters):  # a singleton may have been dropped since
                line["entities"][number]["id"] = known.id
        line |= self._for_converting()
        # With these, `coref-ext view` can show the text as it was written.
        if self.document.speakers is not None:
            line["speakers"] = self.document.speakers
        if (raw := self.document.source.raw) is not None:
            line["raw"] = text_to_json(raw)
        if self.document.source.format not in (None, "text"):
            line["format"] = self.document.source.format
        if options is None:
            return line
        result = self._rewritten_with(options)
        return line | {"resolved": result.text, "edits": [edit._asdict() for edit in result.edits]}

    def _for_converting(self) -> dict[str, Any]:
        """The keys that let the line be written in another format."""
        document = self.to_document()
        starts = sorted(set(document.sentence_bounds))[:-1] if document.source.has_sentences else None
        keys = {"sentence_starts": starts, "genre": document.genre, "language": self.language}
        keys["conll_header"] = document.conll.header
        return {key: value for key, value in keys.items() if value is not None} | corefud_to_json(document)

    @cached_property
    def _types(self) -> list[str | None]:
        typed = self._grouping.typed
        return [typed.type_of(cluster) if typed else None for cluster in self.clusters]

    @cached_property
    def _grouping(self) -> Grouping:
        """`grouping`, if it still fits: it names entities by number, so it is dropped once `clusters` is edited."""
        if (found := self.grouping) is None:
            return Grouping(self.clusters, self.confidences)
        count = len(found.clusters)
        if found.clusters != self.clusters[:count] or any(len(added) > 1 for added in self.clusters[count:]):
            return Grouping(self.clusters, self.confidences, typed=found.typed)
        return replace(found, confidences=self.confidences[:count])

    @cached_property
    def _rewritten(self) -> Rewritten:
        return self._rewrite(self.options)

    def _rewritten_with(self, options: RewriteOptions) -> Rewritten:
        return self._rewritten if options == self.options else self._rewrite(options)

    def _rewrite(self, options: RewriteOptions) -> Rewritten:
        if self.in_context and self.in_context.grouping.clusters == self._grouping.clusters:
            return self.in_context.rewritten(options, self._grouping.identities)
        return rewritten(self.document, self._grouping, options)
