"""All the scores of a response, as the object that `coref-ext score --json` prints."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from coref_ext.evaluation.gap import gap_summary, is_gap
from coref_ext.evaluation.metrics import Tally
from coref_ext.evaluation.pairing import Pair
from coref_ext.evaluation.winobias import winobias_summary


def score_report(pairs: Sequence[Pair], *, per_document: bool = False, per_genre: bool = False) -> dict[str, Any]:
    """Score by GAP's rules where the key is GAP, and by the cluster metrics otherwise."""
    gap = is_gap(pairs)
    tallies = [] if gap else [pair.tally() for pair in pairs]

    def summary(indices: Sequence[int]) -> dict[str, Any]:
        if gap:
            return gap_summary([pairs[index] for index in indices])
        total = Tally.total(tallies[index] for index in indices)
        scores = {name: score._asdict() for name, score in total.scores().items()}
        return {"documents": len(indices), **scores, "conll_f1": total.conll_f1}

    report = summary(range(len(pairs)))
    if not gap and (winobias := winobias_summary({pair.name: tallies[index] for index, pair in enumerate(pairs)})):
        report["winobias"] = winobias
    if per_genre:
        genres = defaultdict(list)
        for index, pair in enumerate(pairs):
            genres[pair.document.genre or "unknown"].append(index)
        report["per_genre"] = {genre: summary(indices) for genre, indices in sorted(genres.items())}
    if per_document:
        report["per_document"] = {pair.name: summary([index]) for index, pair in enumerate(pairs)}
    return report
