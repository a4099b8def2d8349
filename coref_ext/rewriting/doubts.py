"""Where "it" and "they" are less sure than the model says, having seen neither code nor layout in training."""

from bisect import bisect_right

from coref_ext.document import Document, Span
from coref_ext.rewriting.referents import Reading
from coref_ext.text.lang.en import pronouns
from coref_ext.text.names import Kind
from coref_ext.text.words import is_code

# In software manuals, about one in three of these was wrong below 0.7. This power takes 0.7 to the default threshold.
_POWER_BESIDE_CODE = 1.7
# For an entity that was last mentioned before the previous paragraph, item or cell.
_FACTOR_AFTER_GAP = 0.5
_OF_THINGS = (pronouns.PLURAL | pronouns.SINGULAR) - pronouns.SPEAKER - pronouns.GENDERED


def with_doubts(document: Document, readings: dict[Span, Reading]) -> dict[Span, Reading]:
    """The same readings, those of "it" and "they" with a lower confidence where that is due."""
    power = _POWER_BESIDE_CODE if any(map(is_code, document.words)) else 1.0
    starts = [block.start for block in document.source.blocks or [] if block.kind not in ("turn", "section")]
    latest: dict[object, tuple[int, bool]] = {}  # each entity's last block, and whether a gap follows its last noun
    doubted = {}
    for span in sorted(readings):
        reading = readings[span]
        block = bisect_right(starts, span.first)
        previous, has_gap = latest.get(reading.referent.key, (block, False))
        has_gap = reading.mention.kind is Kind.PRONOUN and (has_gap or block - previous > 1)
        latest[reading.referent.key] = block, has_gap
        if reading.mention.kind is Kind.PRONOUN and document.words[reading.mention.core.first].lower() in _OF_THINGS:
            reading = reading._replace(confidence=reading.confidence**power * (_FACTOR_AFTER_GAP if has_gap else 1))
        doubted[span] = reading
    return doubted
