"""All the scores of a response, as the object that `coref-ext score --json` prints."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from more_itertools import map_reduce

from coref_ext.evaluation.gap import gap_summary, is_gap
from coref_ext.evaluation.metrics import Tally
from coref_ext.evaluation.pairing import Pair

# As in nw/dev_type1/not_stereotype//0.
_WINOBIAS_ID = re.compile(r"(?:dev|test)_(?P<type>type[12])/(?P<anti>not_)?stereotype/")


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
    if not gap and (winobias := _winobias_summary({pair.name: tallies[index] for index, pair in enumerate(pairs)})):
        report["winobias"] = winobias
    if per_genre:
        genres = map_reduce(range(len(pairs)), lambda index: pairs[index].document.genre or "unknown")
        report["per_genre"] = {genre: summary(indices) for genre, indices in sorted(genres.items())}
    if per_document:
        report["per_document"] = {pair.name: summary([index]) for index, pair in enumerate(pairs)}
    return report


def _winobias_summary(tallies: Mapping[str, Tally]) -> dict[str, dict[str, float | None]] | None:
    """WinoBias (Zhao et al. 2018): CoNLL F1 where the answer follows a stereotype (`pro`) and where not (`anti`).

    They come with their `gap`, overall and by sentence type. None unless every id is one of WinoBias's.
    """
    groups: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally.empty))
    for name, tally in tallies.items():
        if not (found := _WINOBIAS_ID.search(name)):
            return None
        for group in "overall", found["type"]:
            groups[group]["anti" if found["anti"] else "pro"] += tally
    summary = {}
    for group, sides in sorted(groups.items()):
        pro, anti = (sides[side].conll_f1 if side in sides else None for side in ("pro", "anti"))
        summary[group] = {"pro": pro, "anti": anti, "gap": None if pro is None or anti is None else pro - anti}
    return summary
