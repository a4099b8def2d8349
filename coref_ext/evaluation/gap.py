"""GAP (Webster et al. 2018): for a pronoun and each of two names, whether they corefer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coref_ext.errors import InputError
from coref_ext.evaluation.metrics import Score
from coref_ext.evaluation.pairing import Pair

GENDERS = {
    "masculine": {"he", "him", "his", "himself"},
    "feminine": {"she", "her", "hers", "herself"},
}


def is_gap(pairs: Sequence[Pair]) -> bool:
    """Whether the key is GAP. A mixture of GAP and other documents is refused."""
    others = [pair.name for pair in pairs if pair.document.labels.pronoun_choice is None]
    if 0 < len(others) < len(pairs):
        raise InputError(f"the key mixes GAP rows with other documents, such as {others[0]}; give them separately")
    return not others


def gap_counts(pair: Pair) -> NDArray[np.float64]:
    """How many of the two names are rightly linked to the pronoun, are linked, and should be."""
    choice = pair.document.labels.pronoun_choice
    assert choice is not None
    entity = next((cluster for cluster in pair.response if choice.pronoun in cluster), [])
    linked = np.array([any(name.contains(span) or span.contains(name) for span in entity) for name in choice.names])
    return np.array([linked & choice.refers, linked, choice.refers]).sum(axis=1, dtype=np.float64)


def gap_score(counts: NDArray[np.float64]) -> Score:
    """Precision, recall and F1 from a sum of `gap_counts`."""
    right, linked, wanted = counts.tolist()
    return Score.of(right, linked, right, wanted)


def gap_summary(pairs: Sequence[Pair]) -> dict[str, Any]:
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
