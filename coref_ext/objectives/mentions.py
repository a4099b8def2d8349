"""The likelihood of gold mentions."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from coref_ext.document import Cluster, Document, SoftLabel, Span
from coref_ext.modules.mention_detector import ScoredSpans
from coref_ext.modules.tensors import take
from coref_ext.objectives.objective import Objective, Scores, gold_entities


@Objective.register("mentions")
class GoldMentions(Objective):
    """Binary cross-entropy of s_m over every span, kept or not, against labels or a teacher. Neither paper has it."""

    def forward(self, scores: Scores) -> Tensor | float:
        return sum(
            mention_loss(spans, block.clusters or [])
            if block.labels.soft_labels is None
            else _taught_loss(spans, block.labels.soft_labels)
            for block, spans in scores.considered
        )


def _taught_loss(considered: ScoredSpans, teacher: dict[Span, SoftLabel]) -> Tensor:
    entries = gold_entities(considered.spans, [[span] for span in teacher])  # -1 takes the last, added entry
    targets = np.array([*(one.mention for one in teacher.values()), 0.0], np.float32)[entries]
    return binary_cross_entropy_with_logits(considered.scores, considered.scores.new_tensor(targets), reduction="sum")


@Objective.register("mention_kinds")
class MentionKinds(Objective):
    """Whether each span is a mention where singletons count, and if so its type. It needs `entity_types`."""

    def forward(self, scores: Scores) -> Tensor | float:
        return sum(
            _kinds_loss(considered, known) for block, considered in scores.considered if (known := _kinds(block))
        )


def _kinds(document: Document) -> dict[Span, tuple[float, str | None]]:
    """The probability that each span refers, and its type."""
    if document.teacher:
        return {span: (one.referring, one.type) for span, one in document.teacher.items()}
    return {span: (1.0, one.type) for span, one in (document.annotations or {}).items()}


def _kinds_loss(considered: ScoredSpans, known: dict[Span, tuple[float, str | None]]) -> Tensor:
    assert considered.kinds is not None
    logits, numbers = considered.kinds, {name: number for number, name in enumerate(considered.type_names)}
    entries = gold_entities(considered.spans, [[span] for span in known])  # (N,); -1 takes the last, added entry
    referring = np.array([*(probability for probability, _ in known.values()), 0.0], np.float32)[entries]
    types = np.array([*(numbers.get(name or "", -1) for _, name in known.values()), -1])[entries]
    targets = torch.as_tensor(referring, device=logits.device)
    typed, gold = torch.as_tensor(np.stack([np.flatnonzero(types >= 0), types[types >= 0]]), device=logits.device)
    type_losses = cross_entropy(take(logits, typed)[:, 1:], gold, reduction="none") * take(targets, typed)
    return binary_cross_entropy_with_logits(logits[:, 0], targets, reduction="sum") + type_losses.sum()


@Objective.register("mention_heads")
class MentionHeads(Objective):
    """The likelihood of each annotated mention's head, under the head attention of Lee 2017 section 4.1."""

    def forward(self, scores: Scores) -> Tensor | float:
        losses = []
        for block, considered in scores.considered:
            known = [(*span, one.head) for span, one in (block.annotations or {}).items() if one.head is not None]
            if known and (logits := considered.head_logits) is not None:
                first, last, head = torch.as_tensor(known, device=logits.device).unbind(dim=1)
                words = torch.arange(len(logits), device=logits.device)
                within = torch.where((first[:, None] <= words) & (words <= last[:, None]), logits, -torch.inf)  # (S, T)
                losses.append(cross_entropy(within, head, reduction="sum"))
        return sum(losses)


def mention_loss(considered: ScoredSpans, clusters: list[Cluster]) -> Tensor:
    """Binary cross-entropy of s_m, summed over every span. Neither paper has it."""
    is_mention = gold_entities(considered.spans, clusters) >= 0
    targets = torch.as_tensor(is_mention, dtype=considered.scores.dtype, device=considered.scores.device)
    return binary_cross_entropy_with_logits(considered.scores, targets, reduction="sum")
