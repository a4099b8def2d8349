"""Losses on single spans: whether each is a mention, its type, and its head word. Neither paper has them."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from coref_ext.document import Span
from coref_ext.modules.tensors import take
from coref_ext.objectives.objective import Objective, Scores, gold_entities


@Objective.register("mentions")
class GoldMentions(Objective):
    """Trains s_m to be the log odds that a span is a mention, by gold clusters or a teacher's soft labels."""

    def forward(self, scores: Scores) -> Tensor | float:
        """Binary cross-entropy, summed over every span, kept or not."""
        losses = []
        for document, considered in scores.considered:
            if document.labels.soft_labels is None:
                known = {span: 1.0 for cluster in document.clusters or [] for span in cluster}
            else:
                known = {span: one.mention for span, one in document.labels.soft_labels.items()}
            targets = considered.scores.new_tensor(_per_span(considered.spans, known, 0.0))
            losses.append(binary_cross_entropy_with_logits(considered.scores, targets, reduction="sum"))
        return sum(losses)


@Objective.register("mention_kinds")
class MentionKinds(Objective):
    """Whether each span is a mention where singletons count, and if so its type. It needs `entity_types`."""

    def forward(self, scores: Scores) -> Tensor | float:
        """Binary cross-entropy over every span, plus cross-entropy over the types of those that have one."""
        losses = []
        for document, (spans, _, _, logits, type_names) in scores.considered:
            if not (labels := document.labels.soft_labels or document.labels.annotations):
                continue
            assert logits is not None
            referring = {span: one.referring for span, one in (document.labels.soft_labels or {}).items()}
            targets = logits.new_tensor(_per_span(spans, referring or dict.fromkeys(labels, 1.0), 0.0))  # (N,)
            numbers = {name: number for number, name in enumerate(type_names)}
            types = _per_span(spans, {span: numbers.get(one.type or "", -1) for span, one in labels.items()}, -1)
            rows, gold = torch.as_tensor(np.stack([*np.nonzero(types >= 0), types[types >= 0]]), device=logits.device)
            by_type = cross_entropy(take(logits, rows)[:, 1:], gold, reduction="none") * take(targets, rows)
            losses.append(binary_cross_entropy_with_logits(logits[:, 0], targets, reduction="sum") + by_type.sum())
        return sum(losses)


@Objective.register("mention_heads")
class MentionHeads(Objective):
    """Trains attention to find each annotated mention's head word, which is left latent by Lee et al. (2017)."""

    def forward(self, scores: Scores) -> Tensor | float:
        """Cross-entropy over each mention's words, summed."""
        losses = []
        for document, considered in scores.considered:
            annotations = document.labels.annotations or {}
            known = [(*span, one.head) for span, one in annotations.items() if one.head is not None]
            if known and (logits := considered.head_logits) is not None:
                first, last, head = torch.as_tensor(known, device=logits.device).unbind(dim=1)
                words = torch.arange(len(logits), device=logits.device)
                within = torch.where((first[:, None] <= words) & (words <= last[:, None]), logits, -torch.inf)  # (S, T)
                losses.append(cross_entropy(within, head, reduction="sum"))
        return sum(losses)


def _per_span(spans: np.ndarray, known: Mapping[Span, float], default: float) -> np.ndarray:
    """The value of each of the sorted (N, 2) `spans`: (N,)."""
    return np.array([*known.values(), default])[gold_entities(spans, [[span] for span in known])]  # -1 is the last
