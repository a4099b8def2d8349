"""What a line of `predict`'s output says beside its clusters: names, aliases and quotations."""

from bisect import bisect_left

from pydantic import BaseModel, ValidationError

from coref_ext.document import Cluster, Document

_OPENING_MARKS = frozenset(['"', "'", "“", "‘", "«", "„", "``", "`"])


class _Stretch(BaseModel):
    start: int
    end: int


class _Speech(_Stretch):
    speaker: str | None = None


class NamedEntity(BaseModel):
    """One of the line's `entities`."""

    name: str
    aliases: list[str] = []
    mentions: list[_Stretch]


class _Keys(BaseModel):
    entities: list[NamedEntity] = []
    quotations: list[_Speech] = []


class Findings:
    """`document.findings`, looked up by words. Keys of another shape are another tool's, and are passed over."""

    def __init__(self, document: Document) -> None:
        self._document = document
        try:
            self._keys = _Keys.model_validate(document.labels.findings or {})
        except ValidationError:
            self._keys = _Keys()
        self._entities = {
            frozenset((mention.start, mention.end) for mention in entity.mentions): entity
            for entity in self._keys.entities
        }

    def entity(self, cluster: Cluster) -> NamedEntity | None:
        """The entity with exactly these mentions. A cluster that was edited since has none."""
        return self._entities.get(frozenset(map(self._document.characters, cluster)))

    def quoted_speakers(self) -> dict[int, str]:
        """The known speakers of quotations, by the word where each opens."""
        words, starts = self._document.words, [start for start, _ in self._document.as_text.offsets]
        speakers = {}
        for quotation in self._keys.quotations:
            first = bisect_left(starts, quotation.start)
            if quotation.speaker:
                speakers[first - (first > 0 and words[first - 1] in _OPENING_MARKS)] = quotation.speaker
        return speakers
