"""The likelihood of partial labels."""

from dataclasses import replace
from itertools import pairwise

from torch import Tensor

from coref_ext.objectives.objective import Objective, Scores
from coref_ext.objectives.pair_loss import pair_loss


@Objective.register("known_pairs")
class KnownPairs(Objective):
    """Whether two spans end in one entity, by any chain of links. Neither paper has it."""

    def forward(self, scores: Scores) -> Tensor | float:
        losses = []
        for graph, passages, _, _ in scores.graphs:
            documents = zip(passages, graph.mentions.documents, pairwise(graph.mentions.offsets.tolist()), strict=True)
            for passage, mentions, (start, stop) in documents:
                if passage.known_pairs:  # the loss solves an (M, M) system, so each document has its own
                    antecedents, own_scores = graph.antecedents[start:stop] - start, graph.scores[start:stop]
                    own = replace(graph, mentions=mentions, antecedents=antecedents, scores=own_scores)
                    losses.append(pair_loss(own, passage.known_pairs))
        return sum(losses)
