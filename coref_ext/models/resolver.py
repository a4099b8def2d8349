"""The one model. Each system of the papers is a choice of its parts."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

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
from coref_ext.encoders.precision import Precision, autocast, check_precision, choose_precision
from coref_ext.encoders.pretrained import weights_will_follow
from coref_ext.encoders.word_encoder import WordEncoder
from coref_ext.entities.grouping import Linked
from coref_ext.errors import CorefError
from coref_ext.evaluation.matching import Match
from coref_ext.forking import keep_forks_to_one_thread, refuse_a_forked_gpu
from coref_ext.models.blocks import BlockLinker, Blocks
from coref_ext.models.linking import ScoredBatch, link_probabilities, linkings
from coref_ext.models.pair_scores import PairScores
from coref_ext.models.validation import ValidationScores
from coref_ext.models.warm_start import start_from
from coref_ext.modules.antecedent_graph import AntecedentGraph
from coref_ext.modules.antecedent_pruners import AntecedentPruner
from coref_ext.modules.antecedent_scorer import AntecedentScorer
from coref_ext.modules.decoders import Decoder, GreedyDecoder
from coref_ext.modules.entity_builders import ConnectedComponents, EntityBuilder
from coref_ext.modules.mention_detector import MentionDetector
from coref_ext.modules.mentions import Mentions, PackedMentions, takes_batches
from coref_ext.modules.refiners import Refiner
from coref_ext.modules.sibling_scorers import SiblingScorer
from coref_ext.modules.tensors import reuse_freed_memory
from coref_ext.objectives.joint import JointLoss, ObjectiveSetting
from coref_ext.objectives.losses import gold_entities
from coref_ext.objectives.objective import Objective, Scores
from coref_ext.objectives.siblings import Siblings

ENCODED_TOGETHER = 8192  # words
TREE_KEYS = ("top_spans", "antecedent_indices", "predicted_antecedents")  # as in allennlp-models
OUTPUT_KEYS = ("document", "clusters", "confidences", *TREE_KEYS)


@Model.register("coref_ext")
class CorefResolver(Model):
    """word vectors → mentions → candidate antecedents → refined mentions → scores → antecedent tree → entities

    docs/configuration.md gives each argument. Up to the decoder, a batch's documents are packed end to end.
    """

    default_predictor = "coref_ext"
    self_contained = True  # see archives.allennlp_hooks.SelfContained
    reduces_metrics_once = True  # this, `check_data` and `training_run` are in training.interfaces

    sibling_loss_weight = ObjectiveSetting("siblings", "weight")
    max_training_siblings = ObjectiveSetting("siblings", "max_siblings")
    mention_loss_weight = ObjectiveSetting("mentions", "weight")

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
        objectives: dict[str, Lazy[Objective]] | None = None,
        average_passes: bool = False,
        validation_match: Match | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, **kwargs)
        reuse_freed_memory()
        keep_forks_to_one_thread()
        self.word_encoder = word_encoder
        self.mention_detector = mention_detector.construct(
            context_dim=word_encoder.context_dim, head_dim=word_encoder.head_dim
        )
        span_dim = self.mention_detector.get_output_dim()
        self.antecedent_pruner = antecedent_pruner.construct(span_dim=span_dim)
        self.antecedent_scorer = antecedent_scorer.construct(span_dim=span_dim) if antecedent_scorer else None
        self.refiner = refiner.construct(span_dim=span_dim) if refiner else None
        self.average_passes = average_passes
        self.sibling_scorer = sibling_scorer.construct(span_dim=span_dim) if sibling_scorer else None
        self.decoder = decoder or GreedyDecoder()
        if self.decoder.needs_siblings and self.sibling_scorer is None:
            raise ConfigurationError("a second-order decoder needs a sibling_scorer")
        self.entity_builder = entity_builder or ConnectedComponents()
        if not temperature > 0:
            raise ConfigurationError(f"temperature must be above 0, not {temperature}")
        self.temperature = temperature
        self.objectives = JointLoss(
            {name: objective.construct(span_dim=span_dim) for name, objective in (objectives or {}).items()},
            self.antecedent_pruner,
            self.sibling_scorer,
            Siblings(sibling_loss_weight, max_training_siblings),
            mention_loss_weight,
        )
        self.singleton_threshold = singleton_threshold
        self.blocks = blocks or Blocks()
        self.run_in(precision)
        self._validation = ValidationScores(validation_match)
        if initializer is not None:
            initializer(self)
        resuming = self.serialization_dir and any(Path(self.serialization_dir).glob("model_state_*.th"))
        if pretrained_file is not None and not resuming:
            start_from(self, pretrained_file)
        if singleton_threshold is not None and not self.objectives.trains_mentions:
            cause = "singleton_threshold needs a mention loss, without which a mention score is not a probability"
            if not (weights_will_follow or resuming):  # a trained model must still open
                raise ConfigurationError(f"{cause}: set mention_loss_weight above 0")
            warnings.warn(f"{cause}, and this model was trained without one", stacklevel=2)

    def run_in(self, precision: Precision) -> None:
        """Choose how the model computes from now on. "float32" is exact."""
        check_precision(precision)
        self.precision = precision
        if self.word_encoder.transformer is not None:
            self.word_encoder.transformer.run_in(precision)

    def follow_amp(self) -> None:
        """The trainer's `use_amp` means float16, unless the model already trains in bfloat16."""
        if choose_precision(self.precision, self.device, training=True) != "bfloat16":
            self.run_in("float16")

    @property
    def device(self) -> torch.device:
        return next(self.mention_detector.parameters()).device

    @property
    def predicts_in_threads(self) -> bool:
        """Whether two threads may predict at once, and would gain by it. AllenNLP's embedders can keep state."""
        return self.device.type == "cpu" and not self.word_encoder.embedders and not self._runs_as_in_training

    runs_in_lanes = predicts_in_threads  # its released name

    @property
    def _runs_as_in_training(self) -> bool:
        transformer = self.word_encoder.transformer
        return self.training if transformer is None else transformer.runs_as_in_training

    def training_run(self) -> AbstractContextManager[None]:
        """The trainer's block, in which validation computes as training does, and uses a frozen encoder's cache."""
        transformer = self.word_encoder.transformer
        return nullcontext() if transformer is None else transformer.training_run()

    @property
    def finds_singletons(self) -> bool:
        return bool(self.mention_detector.entity_types) or self.singleton_threshold is not None

    def check_data(self, instances: Iterable[Instance]) -> None:
        """The trainer calls this before the first epoch."""
        for instance in instances:
            self.blocks.check(Passage.of(instance).document)

    def forward(self, passages: list[Passage], groupings: bool = False) -> dict[str, Any]:
        """`loss` where documents have labels and, unless training, each of `OUTPUT_KEYS` for each document.

        `groupings` adds each document's whole `Grouping`, which JSON cannot hold, as `grouping`.
        """
        scored = self.score(passages)
        output = {} if self.training else self.decode(scored, groupings)
        if any(passage.document.clusters is not None or passage.known_pairs for passage in passages):
            output["loss"] = self.loss(scored)
        return output

    def score(self, passages: list[Passage]) -> ScoredBatch:
        """Words to mentions, and mentions to scored candidates."""
        refuse_a_forked_gpu(self.device)
        labelled, undecoded = Scores(self.antecedent_pruner, self.sibling_scorer), []
        linkers = self._find_mentions(passages, labelled)
        with self._mixed_precision():
            for linking in linkings(passages, linkers, self._links_in_batches):
                graph = self.score_antecedents(linking.mentions)
                if linking.is_labelled:
                    labelled.graphs.append(linking.labelled(graph))
                if linking.is_last:
                    undecoded.append((linking, graph))
                else:
                    linking.accept(self._decode(graph))
        return ScoredBatch(passages, linkers, undecoded, labelled)

    def loss(self, scored: ScoredBatch) -> Tensor:
        with self._mixed_precision():
            loss = torch.zeros((), device=self.device) + self.objectives(scored.labelled)
        if self.training and not loss.isfinite():
            raise CorefError(f"the loss is not a finite number on document {' or '.join(scored.suspects())}")
        if self.training and (is_distributed() or not loss.requires_grad):
            # A tiny document leaves weights unused, but the trainer needs a gradient, and workers need the same ones.
            loss = loss + 0 * sum(weight.flatten()[0] for weight in self.parameters() if weight.requires_grad)
        return loss

    def decode(self, scored: ScoredBatch, groupings: bool = False) -> dict[str, Any]:
        """Scores to trees, and trees to entities."""
        results = [self._result(linked) for linked in self.link(scored)]
        keys = (*OUTPUT_KEYS, "grouping") if groupings else OUTPUT_KEYS
        return {key: [one[key] for one in results] for key in keys}

    def link(self, scored: ScoredBatch) -> Iterator[Linked]:
        """Each document's antecedent tree."""
        with self._mixed_precision():
            while scored.undecoded:
                linking, graph = scored.undecoded.pop()
                linking.accept(self._decode(graph))
        return scored.linked(self.singleton_threshold)

    def score_antecedents(self, mentions: PackedMentions) -> AntecedentGraph:
        """Prune, refine and score."""
        pairs = PairScores(mentions, self.antecedent_pruner, self.antecedent_scorer)
        return pairs.graph(self.refiner, self.average_passes)

    @property
    def _links_in_batches(self) -> bool:
        parts = (self.antecedent_pruner, self.antecedent_scorer, self.refiner, self.sibling_scorer, self.decoder)
        lists = (getattr(part, name, []) for part in parts for name in ("features", "selection_features"))
        return takes_batches(*parts) and takes_batches(*chain.from_iterable(lists))

    def _find_mentions(self, passages: list[Passage], labelled: Scores) -> list[BlockLinker | None]:
        for passage in passages:
            self.blocks.check(passage.document)
        blocks = [self.blocks.split(passage) for passage in passages]
        found = self._detect([block for own in blocks for _, block in own], labelled)
        linkers: list[BlockLinker | None] = []
        for passage, own in zip(passages, blocks, strict=True):
            parts = [(start, next(found)) for start, _ in own]
            sizes = [len(mentions) for _, mentions in parts]
            linkers.append(
                BlockLinker(Mentions.join(passage.document, parts), sizes, self.blocks) if any(sizes) else None
            )
        return linkers

    def _detect(self, blocks: list[Passage], labelled: Scores) -> Iterator[Mentions]:
        """A group of blocks at a time, so that a book's word vectors are never all in memory."""
        detector = self.mention_detector
        for group in constrained_batches(
            blocks, ENCODED_TOGETHER, get_len=lambda one: len(one.document.words), strict=False
        ):
            documents = [block.document for block in group]
            with self._mixed_precision():
                words = self.word_encoder(group)
                found = (
                    detector.detect(documents, words) if takes_batches(detector) else [*map(detector, documents, words)]
                )
            for document, (mentions, considered) in zip(documents, found, strict=True):
                if document.clusters is not None:
                    labelled.considered.append((document, considered))
                yield mentions

    @torch.no_grad()
    def _decode(self, graph: AntecedentGraph) -> Links:
        antecedents, scores = graph.arrays
        return Links(
            self.decoder(graph, self.sibling_scorer), antecedents, link_probabilities(scores, self.temperature)
        )

    def _result(self, linked: Linked) -> dict[str, Any]:
        document, links, grouping = linked.document, linked.links, self.entity_builder(linked)
        grouping = replace(grouping, typed=linked.typed, annotations=linked.annotations(grouping.clusters))
        if document.clusters is not None:
            self._validation.add(document.clusters, grouping.clusters, linked.spans)
            self._validation.add_matched(document, grouping)
            self._validation.add_candidates(gold_entities(linked.spans, document.clusters), links.antecedents)
        tree = zip(TREE_KEYS, (linked.spans, links.antecedents, links.columns), strict=True)
        return {
            "document": document.words,
            "clusters": grouping.clusters,
            "confidences": grouping.confidences,
            "grouping": grouping,
            **{key: torch.as_tensor(value, device="cpu") for key, value in tree},
        }

    def _mixed_precision(self) -> AbstractContextManager:
        """On a CPU only the transformer gains: the other parts' shapes change with every document."""
        if self.device.type == "cpu":
            return nullcontext()
        return autocast(choose_precision(self.precision, self.device, training=self._runs_as_in_training), self.device)

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return {} if self.training else self._validation.report(reset, self.device)

    @classmethod
    def _load(cls, config: Params, *args: Any, **kwargs: Any) -> Model:
        with weights_will_follow():
            return super()._load(config, *args, **kwargs)
