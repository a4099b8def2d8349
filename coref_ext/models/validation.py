"""The figures that validation and `allennlp evaluate` report."""

from typing import get_args

import numpy as np
import torch
import torch.distributed as dist
from allennlp.common.checks import ConfigurationError

from coref_ext.entities.grouping import DecodedSpans, Grouping
from coref_ext.errors import unknown_name
from coref_ext.evaluation.matching import Match, Matching, matched_tally
from coref_ext.evaluation.metrics import Tally
from coref_ext.formats.conllu.syntax import with_predictions
from coref_ext.objectives.objective import gold_entities
from coref_ext.training.workers import rank_and_count

REPORTED = ("muc", "b_cubed", "ceaf_e", "mentions")


class ValidationScores:
    """Counts results against gold clusters. `match` adds the CRAC shared tasks' figure, such as `head_conll_f1`."""

    def __init__(self, match: Match | None = None) -> None:
        if match not in (None, *get_args(Match)):
            raise ConfigurationError(unknown_name("validation_match", str(match), get_args(Match)))
        self._match = match
        self.reset()

    def reset(self) -> None:
        """Starts every count from zero."""
        self._tally, self._matched = Tally.empty(), Tally.empty()
        self._kept_gold = self._gold = self._with_candidate = self._anaphors = 0

    def add(self, linked: DecodedSpans, found: Grouping) -> None:
        """Counts one document's result, if it has gold clusters."""
        document, kept_spans = linked.document, linked.spans
        if (gold := document.clusters) is None:
            return
        self._tally += Tally.of(gold, found.clusters)
        mentions = {span for cluster in gold for span in cluster}
        self._kept_gold += len(mentions.intersection(map(tuple, kept_spans.tolist())))
        self._gold += len(mentions)
        self.add_candidates(gold_entities(kept_spans, gold), linked.links.candidates)
        if self._match is not None:
            response = with_predictions(document, found.clusters, found.annotations)
            matching = Matching(self._match, singletons=False, syntax_heads=True)
            self._matched += matched_tally(document.conll.nodes_of or document, response, matching)

    def add_candidates(self, entities: np.ndarray, antecedents: np.ndarray) -> None:
        """Count the spans whose gold antecedent was kept, and is still among their (M, K) candidates.

        `entities` (M,) has each kept span's gold cluster, or -1.
        """
        is_gold = (entities[antecedents] == entities[:, None]) & (antecedents < np.arange(len(entities))[:, None])
        self._with_candidate += int(is_gold[entities >= 0].any(axis=1).sum())
        self._anaphors += int((entities >= 0).sum()) - len(np.unique(entities[entities >= 0]))

    def report(self, final: bool, device: torch.device) -> dict[str, float]:
        """The final report sums over workers, once, and starts afresh. Running reports are brief."""
        recalls = [self._kept_gold, self._gold, self._with_candidate, self._anaphors]
        totals = np.concatenate([self._tally.counts, self._matched.counts, recalls])
        if final:
            self.reset()
            if rank_and_count()[1] > 1:
                shared = torch.as_tensor(totals, dtype=torch.float64, device=device)
                dist.all_reduce(shared)
                totals = shared.numpy(force=True)
        tally, matched = map(Tally, np.split(totals[:-4], 2))
        kept_gold, gold, with_candidate, anaphors = totals[-4:]
        report = {"conll_f1": tally.conll_f1, "mention_recall": kept_gold / gold if gold else 0.0}
        if self._match is not None:
            report[f"{self._match}_conll_f1"] = matched.conll_f1
        if final:
            report["candidate_recall"] = with_candidate / anaphors if anaphors else 0.0
            scores = tally.scores()
            for name in REPORTED:
                report |= {f"{name}_{part}": getattr(scores[name], part) for part in ("precision", "recall", "f1")}
        return {name: float(value) for name, value in report.items()}
