"""The one model. Each system of the two papers is a choice of its parts, and `run` is the pass that they share.

"Lee" is Lee, He and Zettlemoyer (2018), and "GNNCR" is Liu et al. Shapes: T words, M kept spans, K candidate
antecedents of each, and G numbers in a span's vector.
"""

import warnings
from collections.abc import Iterable, Sequence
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
from torch import Tensor

from coref_ext.common.devices import keep_forks_to_one_thread, refuse_a_forked_gpu
from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.errors import CorefError
from coref_ext.evaluation.matching import Match
from coref_ext.models.batch import Batch
from coref_ext.models.long_documents import Segments
from coref_ext.models.pair_scores import PairScores
from coref_ext.models.validation import ValidationScores
from coref_ext.models.warm_start import start_from
from coref_ext.modules.antecedent_pruners import AntecedentPruner
from coref_ext.modules.antecedent_scorer import AntecedentScorer
from coref_ext.modules.decoders import Decoder, GreedyDecoder
from coref_ext.modules.encoding.precision import Precision, autocast, check_precision, choose_precision
from coref_ext.modules.encoding.pretrained import weights_will_follow
from coref_ext.modules.entity_builders import ConnectedComponents, EntityBuilder
from coref_ext.modules.mention_detector import MentionDetector, ScoredSpans
from coref_ext.modules.mentions import Mentions, takes_batches
from coref_ext.modules.refiners import Refiner
from coref_ext.modules.sibling_scorers import SiblingScorer
from coref_ext.modules.syntax_head import SyntaxHead
from coref_ext.modules.tensors import reuse_freed_memory
from coref_ext.modules.word_encoder import WordEncoder, WordVectors
from coref_ext.objectives.joint import JointLoss
from coref_ext.objectives.objective import Objective, Scores
from coref_ext.objectives.siblings import Siblings

TREE_KEYS = ("top_spans", "antecedent_indices", "predicted_antecedents")  # as in allennlp-models
OUTPUT_KEYS = ("document", "clusters", "confidences", *TREE_KEYS)


@Model.register("coref_ext")
class CorefResolver(Model):
    """word vectors → mentions → candidate antecedents → refined mentions → scores → antecedent tree → entities

    Each argument is a config key, which docs/reference/configuration.md describes. A `Lazy` part is built here, since
    its sizes follow from the parts before it.
    """

    default_predictor = "coref_ext"
    self_contained = True  # see training.archives.allennlp_hooks.SelfContained
    reduces_metrics_once = True  # this, `check_data` and `training_run` are in training.interfaces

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
        blocks: Segments | None = None,
        precision: Precision = "auto",
        initializer: InitializerApplicator | None = None,
        pretrained_file: str | None = None,  # AllenNLP drops a key of this name when it loads an archive
        entity_builder: EntityBuilder | None = None,
        temperature: float = 1.0,
        objectives: dict[str, Lazy[Objective]] | None = None,
        average_passes: bool = False,
        validation_match: Match | None = None,
        syntax_head: Lazy[SyntaxHead] | None = None,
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
        self.syntax_head = syntax_head.construct(input_dim=word_encoder.head_dim) if syntax_head else None
        self.singleton_threshold = singleton_threshold
        self.segments = blocks or Segments()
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

    def run(self, passages: list[Passage], decode: bool = True) -> Batch:
        """From words to each document's antecedent tree.

        The documents' spans are packed end to end, so there is no batch dimension. Each loop runs once, unless
        the batch is very large or a document is long: `Batch` then hands out the work a segment at a time.

        Args:
            passages: the documents of one batch.
            decode: if false, stop at the scores, which are all that the loss needs.
        """
        refuse_a_forked_gpu(self.device)
        labelled = Scores(self.antecedent_pruner, self.sibling_scorer, syntax_head=self.syntax_head)
        batch = Batch(passages, self.segments, labelled)
        with self._mixed_precision():
            for segments in batch.to_encode():
                # 1. A vector for each word, in its context: (T, D) for each document.
                documents, words = [one.document for one in segments], self.word_encoder(segments)

                # 2. A vector g_i and a mention score s_m(i) for each span (Lee eq. 3). The best M are kept.
                batch.add_mentions(self._detect_mentions(documents, words))

                # In neither paper: tags and dependency trees from the same vectors, for naming and rewriting.
                if self.syntax_head is not None:
                    heads = [one.head for one in words]
                    batch.add_syntax(documents, heads, self.syntax_head(documents, heads) if decode else [])

            for mentions in batch.to_link(together=self._links_in_batches):
                vectors = mentions.vectors  # (M, G)

                # 3. K candidate antecedents for each span, by distance or by the coarse score s_c (Lee eq. 9).
                candidates = self.antecedent_pruner(mentions)  # (M, K) indices and scores

                # 4. s(i, j) = s_m(i) + s_m(j) + s_c(i, j) + s_a(i, j) (Lee eq. 10), as a function of the vectors.
                score = PairScores(mentions, candidates, self.antecedent_pruner, self.antecedent_scorer)

                # 5. Each span takes in the spans that it may corefer with, weighted by their scores: its antecedents
                #    (Lee eqs. 5 to 8), or its neighbours in the graph (GNNCR eqs. 3 to 9).
                if self.refiner is not None:
                    vectors = self.refiner(vectors, candidates.indices, score)  # (M, G)

                # 6. The final scores, from the refined vectors.
                graph = score.graph(vectors, self.average_passes)  # (M, K) scores
                batch.add_graph(graph)

                # 7. One antecedent for each span, or none: its best, or those of the best tree, in which pairs of
                #    sibling arcs are scored too (GNNCR eqs. 10, 11 and 14).
                if decode or batch.needs_links:
                    with torch.no_grad():
                        batch.add_links(graph, self.decoder(graph, self.sibling_scorer), self.temperature)  # (M,)
        return batch

    def forward(self, passages: list[Passage], groupings: bool = False) -> dict[str, Any]:
        """`loss` where `passages` have labels and, unless training, each of `OUTPUT_KEYS` for each of them.

        The `TREE_KEYS` are the (M, 2) kept spans, their (M, K) candidates, and the (M,) chosen columns, or -1.
        `groupings` adds what JSON cannot hold: each document's whole `grouping`, and its `parse` or None.
        """
        batch, output = self.run(passages, decode=not self.training), dict[str, Any]()

        # 8. The spans that a tree connects are one entity.
        if not self.training:
            results = [self.entities(linked) for linked in batch.linked(self.singleton_threshold)]
            output = {key: [one[key] for one in results] for key in (*OUTPUT_KEYS, *["grouping", "parse"] * groupings)}

        # 9. The likelihood of gold antecedents (Lee eq. 1, GNNCR eq. 2) and of gold siblings (GNNCR eqs. 12 and 13).
        if any(passage.is_labelled for passage in passages):
            output["loss"] = self.loss(batch)
        return output

    def entities(self, linked: DecodedSpans) -> dict[str, Any]:
        """One document's output, from its antecedent tree. If it has gold clusters, it counts in the metrics."""
        grouping = self.entity_builder(linked)
        grouping = replace(grouping, typed=linked.typed, annotations=linked.annotations(grouping.clusters))
        self._validation.add(linked, grouping)
        tree = zip(TREE_KEYS, (linked.spans, linked.links.candidates, linked.links.columns), strict=True)
        return {
            "document": linked.document.words,
            "clusters": grouping.clusters,
            "confidences": grouping.confidences,
            "grouping": grouping,
            "parse": linked.document.labels.parse,
            **{key: torch.as_tensor(value, device="cpu") for key, value in tree},
        }

    def loss(self, batch: Batch) -> Tensor:
        """The weighted sum of the objectives over the batch's labelled documents: a scalar."""
        with self._mixed_precision():
            loss = torch.zeros((), device=self.device) + self.objectives(batch.labelled)
        if self.training and not loss.isfinite():
            raise CorefError(f"the loss is not a finite number on document {' or '.join(batch.broken_documents())}")
        if self.training and (is_distributed() or not loss.requires_grad):
            # A tiny document leaves weights unused, but the trainer needs a gradient, and workers need the same ones.
            loss = loss + 0 * sum(weight.flatten()[0] for weight in self.parameters() if weight.requires_grad)
        return loss

    # The rest is how the model runs, and is in neither paper.

    def _detect_mentions(
        self, documents: list[Document], words: Sequence[WordVectors]
    ) -> list[tuple[Mentions, ScoredSpans]]:
        detector = self.mention_detector
        return detector.detect(documents, words) if takes_batches(detector) else [*map(detector, documents, words)]

    @property
    def _links_in_batches(self) -> bool:
        """Whether every part after the detector takes several documents at once. A plugin's may not."""
        parts = (self.antecedent_pruner, self.antecedent_scorer, self.refiner, self.sibling_scorer, self.decoder)
        lists = (getattr(part, name, []) for part in parts for name in ("features", "selection_features"))
        return takes_batches(*parts) and takes_batches(*chain.from_iterable(lists))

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
        """Where the weights are."""
        return next(self.mention_detector.parameters()).device

    @property
    def predicts_in_threads(self) -> bool:
        """Whether two threads may predict at once, and would gain by it. AllenNLP's embedders can keep state."""
        return self.device.type == "cpu" and not self.word_encoder.embedders and not self._runs_as_in_training

    @property
    def _runs_as_in_training(self) -> bool:
        transformer = self.word_encoder.transformer
        return self.training if transformer is None else transformer.runs_as_in_training

    def training_run(self) -> AbstractContextManager[None]:
        """The trainer's context, in which validation computes as training does, and uses a frozen encoder's cache."""
        transformer = self.word_encoder.transformer
        return nullcontext() if transformer is None else transformer.training_run()

    @property
    def finds_singletons(self) -> bool:
        """Whether it can find an entity that is mentioned only once."""
        return bool(self.mention_detector.entity_types) or self.singleton_threshold is not None

    def check_data(self, instances: Iterable[Instance]) -> None:
        """Refuses, before the first epoch, any document that is too long."""
        for instance in instances:
            self.segments.check(Passage.of(instance).document)

    def _mixed_precision(self) -> AbstractContextManager:
        """On a CPU only the transformer gains: the other parts' shapes change with every document."""
        if self.device.type == "cpu":
            return nullcontext()
        return autocast(choose_precision(self.precision, self.device, training=self._runs_as_in_training), self.device)

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        """The validation scores so far. Training has none, since it does not decode."""
        return {} if self.training else self._validation.report(reset, self.device)

    @classmethod
    def _load(cls, config: Params, *args: Any, **kwargs: Any) -> Model:
        with weights_will_follow():
            return super()._load(config, *args, **kwargs)
