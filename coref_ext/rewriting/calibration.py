"""From the probability p of a pronoun's path to the confidence of its edit: p to the power exp(Σ its traits' weights).

So a certain path stays certain, and a trait with a positive weight makes any doubt count for more.
"""

from math import exp

from coref_ext.document import Document, Span
from coref_ext.rewriting.referents import Candidate
from coref_ext.text.lang.en import pronouns
from coref_ext.text.words import is_code

# `python -m recipes.edit_confidence` fits these. "He" and "she" have no trait, and so set the scale.
WEIGHTS = {
    "it": 0.03,
    "they": 0.27,
    "beside_code": 0.37,  # either of those, in a text with inline code
}


def calibrated(document: Document, candidates: dict[Span, Candidate]) -> dict[Span, Candidate]:
    """The same candidates, each with the confidence of its edit."""
    return {
        span: one._replace(confidence=one.confidence ** exp(sum(map(WEIGHTS.__getitem__, own))))
        if (own := traits(document, one))
        else one
        for span, one in candidates.items()
    }


def traits(document: Document, candidate: Candidate) -> list[str]:
    """The keys of `WEIGHTS` that hold of a candidate. A "they" for several people comes from a rule, and has none."""
    first, last = candidate.mention.core
    word = document.words[first].lower()
    if first != last or word not in pronouns.OF_THINGS or candidate.referent.members:
        return []
    return ["it" if word in pronouns.NEUTER else "they"] + ["beside_code"] * document.derived(_has_code)


def _has_code(document: Document) -> bool:
    return "`" in "".join(document.words) and any(map(is_code, document.words))
