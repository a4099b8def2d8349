"""Penalties for "it" and "they" beside code or after a gap: the model saw neither in training, and is too sure."""

from bisect import bisect_right

from coref_ext.document import Document, Span
from coref_ext.rewriting.referents import Candidate
from coref_ext.text.lang.en import pronouns
from coref_ext.text.lang.en.mentions import Kind
from coref_ext.text.words import is_code

# In software manuals, about one in three of these was wrong below 0.7. This power takes 0.7 to the default threshold.
_POWER_BESIDE_CODE = 1.7
# For an entity that was last mentioned before the previous paragraph, item or cell.
_FACTOR_AFTER_GAP = 0.5


def with_penalties(document: Document, candidates: dict[Span, Candidate]) -> dict[Span, Candidate]:
    """The same candidates, those of "it" and "they" with a lower confidence where that is due."""
    power = _POWER_BESIDE_CODE if any(map(is_code, document.words)) else 1.0
    starts = [block.start for block in document.source.blocks or [] if block.kind not in ("turn", "section")]
    latest: dict[object, tuple[int, bool]] = {}  # each entity's last block, and whether a gap follows its last noun
    penalised = {}
    for span in sorted(candidates):
        mention, referent, confidence = candidates[span]
        is_pronoun = mention.kind is Kind.PRONOUN
        block = bisect_right(starts, span.first)
        previous, has_gap = latest.get(referent.key, (block, False))
        has_gap = is_pronoun and (has_gap or block - previous > 1)
        latest[referent.key] = block, has_gap
        if is_pronoun and document.words[mention.core.first].lower() in pronouns.OF_THINGS:
            confidence = confidence**power * (_FACTOR_AFTER_GAP if has_gap else 1)
        penalised[span] = Candidate(mention, referent, confidence)
    return penalised
