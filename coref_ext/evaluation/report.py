"""All the scores of a response, as `coref-ext score --json` prints them, with GAP's and WinoBias's own measures."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from more_itertools import map_reduce
from numpy.typing import NDArray

from coref_ext.errors import InputError
from coref_ext.evaluation.metrics import Score, Tally
from coref_ext.evaluation.pairing import Pair

# As in nw/dev_type1/not_stereotype//0.
_WINOBIAS_ID = re.compile(r"(?:dev|test)_(?P<type>type[12])/(?P<anti>not_)?stereotype/")
GENDERS = {
    "masculine": {"he", "him", "his", "himself"},
    "feminine": {"she", "her", "hers", "herself"},
}


def score_report(pairs: Sequence[Pair], *, per_document: bool = False, per_genre: bool = False) -> dict[str, Any]:
    """Score by GAP's rules where the key is GAP, and by the cluster metrics otherwise."""
    gap = is_gap(pairs)
    tallies = [] if gap else [pair.tally() for pair in pairs]

    def summary(indices: Sequence[int]) -> dict[str, Any]:
        if gap:
            return _gap_summary([pairs[index] for index in indices])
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


def is_gap(pairs: Sequence[Pair]) -> bool:
    """Whether the key is GAP. A mixture of GAP and other documents is refused."""
    others = [pair.name for pair in pairs if pair.document.labels.pronoun_choice is None]
    if 0 < len(others) < len(pairs):
        raise InputError(f"the key mixes GAP rows with other documents, such as {others[0]}; give them separately")
    return not others


def gap_counts(pair: Pair) -> NDArray[np.float64]:
    """GAP (Webster et al. 2018): how many of two names are rightly linked to the pronoun, are linked, and should be."""
    choice = pair.document.labels.pronoun_choice
    assert choice is not None
    entity = next((cluster for cluster in pair.response if choice.pronoun in cluster), [])
    linked = np.array([any(name.contains(span) or span.contains(name) for span in entity) for name in choice.names])
    return np.array([linked & choice.refers, linked, choice.refers]).sum(axis=1, dtype=np.float64)


def gap_score(counts: NDArray[np.float64]) -> Score:
    """Precision, recall and F1 from a sum of `gap_counts`."""
    right, linked, wanted = counts.tolist()
    return Score.of(right, linked, right, wanted)


def _gap_summary(pairs: Sequence[Pair]) -> dict[str, Any]:
    """Scores overall and by the pronoun's gender. `bias` is feminine F1 over masculine, or None where undefined."""
    groups = {"overall": pairs}
    for gender, pronouns in GENDERS.items():
        groups[gender] = [pair for pair in pairs if _pronoun(pair) in pronouns]
    scores = {name: gap_score(sum(map(gap_counts, group), np.zeros(3))) for name, group in groups.items()}
    masculine, feminine = scores["masculine"].f1, scores["feminine"].f1
    return {
        "documents": len(pairs),
        **{name: score._asdict() for name, score in scores.items()},
        "bias": feminine / masculine if masculine and groups["feminine"] else None,
    }


def _pronoun(pair: Pair) -> str:
    choice = pair.document.labels.pronoun_choice
    return pair.document.words[choice.pronoun.first].lower() if choice else ""
