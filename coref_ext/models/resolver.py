"""The one model. Each system of the papers is a choice of its parts."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch
from allennlp.common import Lazy, Params
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_distributed
from allennlp.data import Instance, Vocabulary
from allennlp.models import Model
from allennlp.nn import InitializerApplicator
from more_itertools import constrained_batches
from torch import Tensor

from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding.clusters import Links
from coref_ext.document import Document
from coref_ext.engines.precision import Precision, autocast, check_precision, choose_precision
from coref_ext.entities.grouping import Linked
from coref_ext.errors import CorefError
from coref_ext.models.blocks import Blocks
from coref_ext.models.validation import ValidationScores
from coref_ext.models.warm_start import start_from
from coref_ext.modules import losses
from coref_ext.modules.antecedent_graph import AntecedentGraph
from coref_ext.modules.antecedent_pruners import AntecedentPruner
from coref_ext.modules.antecedent_scorer import AntecedentScorer
from coref_ext.modules.decoders import Decoder, GreedyDecoder
from coref_ext.modules.entity_builders import ConnectedComponents, EntityBuilder
from coref_ext.modules.mention_detector import MentionDetector
from coref_ext.modules.mentions import Mentions
from coref_ext.modules.pair_loss import pair_loss
from coref_ext.modules.pretrained import weights_will_follow
from coref_ext.modules.refiners import Refiner
from coref_ext.modules.sibling_scorers import SiblingScorer
from coref_ext.modules.tensors import reuse_freed_memory, with_dummy
from coref_ext.modules.word_encoder import WordEncoder, WordVectors

ENCODED_TOGETHER = 16_384  # words
TREE_KEYS = ("top_spans", "antecedent_indices", "predicted_antecedents")  # as in allennlp-models
OUTPUT_KEYS = ("document", "clusters", "confidences", *TREE_KEYS)


@Model.register("coref_ext")
class CorefResolver(Model):
    """word vectors → mentions → candidate antecedents → refined mentions → scores → antecedent tree → clusters"""

    default_predictor = "coref_ext"
    self_contained = True  # its archives have our format: see coref_ext.compat.archives
    reduces_metrics_once = True  # see coref_ext.compat.training

    def __init__(
        self,
        vocab: Vocabulary,
        word_encoder: WordEncoder,
        mention_detector: Lazy[MentionDetector],
        antecedent_pruner: Lazy[AntecedentPruner],
        antecedent_scorer: Lazy[AntecedentScorer] | None = None,
        refiner: Lazy[Refiner] | None = None,
        sibling_scorer: Lazy[SiblingScorer] | None = None,
        decoder: Decoder | None = None,
        sibling_loss_weight: float = 0.001,
        max_training_siblings: int | None = 10,
        mention_loss_weight: float = 0.0,
        singleton_threshold: float | None = None,
        blocks: Blocks | None = None,
        precision: Precision = "auto",
        initializer: InitializerApplicator | None = None,
        pretrained_file: str | None = None,  # AllenNLP drops a key of this name when it loads an archive
        entity_builder: EntityBuilder | None = None,
        temperature: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        reuse_freed_memory()
        self.word_encoder = word_encoder
        self.mention_detector = mention_detector.construct(
            context_dim=word_encoder.context_dim, head_dim=word_encoder.head_dim
        )
        span_dim = self.mention_detector.get_output_dim()
        self.antecedent_pruner = antecedent_pruner.construct(span_dim=span_dim)
        self.antecedent_scorer = antecedent_scorer.construct(span_dim=span_dim) if antecedent_scorer else None
        self.refiner = refiner.construct(span_dim=span_dim) if refiner else None
        self.sibling_scorer = sibling_scorer.construct(span_dim=span_dim) if sibling_scorer else None
        self.decoder = decoder or GreedyDecoder()
        if self.decoder.needs_siblings and self.sibling_scorer is None:
            raise ConfigurationError("a second-order decoder needs a sibling_scorer")
        self.entity_builder = entity_builder or ConnectedComponents()
        self.temperature = temperature
        self.sibling_loss_weight = sibling_loss_weight
        self.max_training_siblings = max_training_siblings
        self.mention_loss_weight = mention_loss_weight
        self.singleton_threshold = singleton_threshold
        self.blocks = blocks or Blocks()
        self.run_in(precision)
        self._validation = ValidationScores()
        if initializer is not None:
            initializer(self)
        resuming = self.serialization_dir and any(Path(self.serialization_dir).glob("model_state_*.th"))
        if pretrained_file is not None and not resuming:
            start_from(self, pretrained_file)

    def run_in(self, precision: Precision) -> None:
        """Choose how the model computes from now on. "float32" is exact."""
        check_precision(precision)
        self.precision = precision
        if self.word_encoder.transformer is not None:
            self.word_encoder.transformer.run_in(precision)

    @property
    def device(self) -> torch.device:
        return next(self.mention_detector.parameters()).device

    @property
    def runs_in_lanes(self) -> bool:
        """Whether two threads may predict at once, and would gain by it. AllenNLP's embedders can keep state."""
        encoder = self.word_encoder
        in_training_run = getattr(encoder.transformer, "in_training_run", False)
        return self.device.type == "cpu" and not encoder.embedders and not in_training_run

    def check_data(self, instances: Iterable[Instance]) -> None:
        """The trainer calls this before the first epoch: see coref_ext.compat.training."""
        for instance in instances:
            self.blocks.check(Passage.of(instance).document)

    def forward(self, passages: list[Passage], groupings: bool = False) -> dict[str, Any]:
        """`loss` where documents have gold clusters and, unless training, each of `OUTPUT_KEYS` for each document."""
        for passage in passages:
            self.blocks.check(passage.document)
        blocks = [self.blocks.split(passage) for passage in passages]
        encoded = self._encode([block for own in blocks for _, block in own])
        results, loss_terms = [], []
        with self._mixed_precision():
            for passage, own in zip(passages, blocks, strict=True):
                document = passage.document
                terms: list[Tensor] = []
                found = [(start, self._find_mentions(block.document, next(encoded), terms)) for start, block in own]
                results.append(self._resolve(passage, found, terms))
                if terms and self.training and not torch.stack(terms).isfinite().all():
                    raise CorefError(f"the loss is not a finite number on document {document.id or '(no id)'}")
                loss_terms += terms
        keys = () if self.training else (*OUTPUT_KEYS, "grouping") if groupings else OUTPUT_KEYS
        output: dict[str, Any] = {key: [one[key] for one in results] for key in keys}
        if any(passage.document.clusters is not None or passage.known_pairs for passage in passages):
            output["loss"] = self._total(loss_terms)
        return output

    def score_antecedents(self, mentions: Mentions) -> AntecedentGraph:
        """Prune, refine and score: s(i, j) of Lee eq. 10, from the refined vectors."""
        candidates = self.antecedent_pruner(mentions)

        def score(vectors: Tensor) -> Tensor:
            return candidates.scores + fine_score(vectors, mentions.indices, candidates.indices)

        def score_any(spans: Tensor, earlier: Tensor) -> Tensor:
            coarse = self.antecedent_pruner.score(mentions, spans, earlier[:, None])
            return (coarse + fine_score(refined, spans, earlier[:, None])).squeeze(1)

        def fine_score(vectors: Tensor, spans: Tensor, antecedents: Tensor) -> Tensor | float:
            scorer = self.antecedent_scorer
            return 0.0 if scorer is None else scorer(mentions, vectors, spans, antecedents)

        refined = (
            mentions.vectors if self.refiner is None else self.refiner(mentions.vectors, candidates.indices, score)
        )
        return AntecedentGraph(mentions, refined, candidates.indices, score(refined), score_any)

    def _encode(self, blocks: list[Passage]) -> Iterator[WordVectors]:
        """Lazily, so that a book's word vectors are never all in memory."""
        for group in constrained_batches(
            blocks, ENCODED_TOGETHER, get_len=lambda block: len(block.document.words), strict=False
        ):
            yield from self.word_encoder(group)

    def _find_mentions(self, block: Document, words: WordVectors, loss_terms: list[Tensor]) -> Mentions:
        mentions, considered = self.mention_detector(block, words)
        if block.clusters is not None and self.mention_loss_weight:
            loss_terms.append(self.mention_loss_weight * losses.mention_loss(considered, block.clusters))
        return mentions

    def _resolve(self, passage: Passage, found: list[tuple[int, Mentions]], loss_terms: list[Tensor]) -> dict:
        document, sizes = passage.document, [len(mentions) for _, mentions in found]
        if not any(sizes):
            return self._result(document, np.zeros((0, 2), np.int64), np.zeros(0), Links.none())
        mentions = Mentions.join(document, found)
        gold = None if document.clusters is None else losses.gold_entities(mentions.spans, document.clusters)

        def scored(among: Mentions, recalled: int) -> AntecedentGraph:
            graph = self.score_antecedents(among)
            if gold is not None:
                loss_terms.append(self._link_loss(graph, gold[among.ranks])[recalled:].sum())
            if passage.known_pairs:
                loss_terms.append(pair_loss(graph, passage.known_pairs))
            return graph

        if self.training and len(sizes) == 1:  # nothing needs the tree
            scored(mentions, 0)
            return {}
        links = self.blocks.link(mentions, sizes, lambda among, recalled: self._decode(scored(among, recalled)))
        return self._result(document, mentions.spans, mentions.scores.sigmoid().numpy(force=True), links)

    def _link_loss(self, graph: AntecedentGraph, gold: np.ndarray) -> Tensor:
        """GNNCR eq. 13, for each span."""
        loss = losses.antecedent_loss(graph, gold)
        if self.sibling_scorer is None or not self.sibling_loss_weight:
            return loss
        siblings = losses.sibling_loss(graph, gold, self.sibling_scorer, self.max_training_siblings)
        return loss + self.sibling_loss_weight * siblings

    @torch.no_grad()
    def _decode(self, graph: AntecedentGraph) -> Links:
        probabilities = with_dummy(graph.scores / self.temperature).softmax(dim=1)[:, 1:]
        return Links(self.decoder(graph, self.sibling_scorer), graph.arrays[0], probabilities.numpy(force=True))

    def _result(self, document: Document, spans: np.ndarray, is_mention: np.ndarray, links: Links) -> dict[str, Any]:
        threshold = np.inf if self.singleton_threshold is None else self.singleton_threshold
        grouping = self.entity_builder(Linked(document, spans, is_mention, is_mention > threshold, links))
        if document.clusters is not None and not self.training:
            self._validation.add(document.clusters, grouping.clusters, spans)
        tree = zip(TREE_KEYS, (spans, links.antecedents, links.columns), strict=True)
        return {
            "document": document.words,
            "clusters": grouping.clusters,
            "confidences": grouping.confidences,
            "grouping": grouping,
            **{key: torch.as_tensor(value, device="cpu") for key, value in tree},
        }

    def _total(self, loss_terms: list[Tensor]) -> Tensor:
        loss = sum(loss_terms, torch.zeros((), device=self.device))
        if self.training and (is_distributed() or not loss.requires_grad):
            # A tiny document leaves weights unused, but the trainer needs a gradient, and workers need the same ones.
            loss = loss + 0 * sum(weight.flatten()[0] for weight in self.parameters() if weight.requires_grad)
        return loss

    def _mixed_precision(self) -> AbstractContextManager:
        """On a CPU only the transformer gains: the other parts' shapes change with every document."""
        if self.device.type == "cpu":
            return nullcontext()
        training = self.training or getattr(self.word_encoder.transformer, "in_training_run", False)
        return autocast(choose_precision(self.precision, self.device, training=training), self.device)

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._validation.report(reset, self.device)

    @classmethod
    def _load(cls, config: Params, *args: Any, **kwargs: Any) -> Model:
        with weights_will_follow():
            return super()._load(config, *args, **kwargs)
