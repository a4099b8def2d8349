"""What a line of `predict`'s output says beside its clusters: names, aliases, types and quotations."""

from bisect import bisect_left

from pydantic import BaseModel, ValidationError

from coref_ext.document import Cluster, Document

SURE_SPEAKER = 0.85  # below this confidence, the page marks a speaker as a guess
_OPENING_MARKS = frozenset(['"', "'", "“", "‘", "«", "„", "``", "`"])


class _Stretch(BaseModel):
    start: int
    end: int


class Speech(_Stretch):
    """One of the line's `quotations`."""

    speaker: str | None = None
    confidence: float | None = None

    @property
    def is_doubtful(self) -> bool:
        """Whether the speaker is a guess."""
        return self.confidence is not None and self.confidence < SURE_SPEAKER


class NamedEntity(BaseModel):
    """One of the line's `entities`."""

    name: str
    aliases: list[str] = []
    type: str | None = None
    mentions: list[_Stretch]


class _Keys(BaseModel):
    entities: list[NamedEntity] = []
    quotations: list[Speech] = []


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

    def quotations(self) -> dict[int, Speech]:
        """The quotations that have a speaker, by the word where each opens."""
        words, starts = self._document.words, [start for start, _ in self._document.as_text.offsets]
        spoken = {}
        for quotation in self._keys.quotations:
            first = bisect_left(starts, quotation.start)
            if quotation.speaker:
                spoken[first - (first > 0 and words[first - 1] in _OPENING_MARKS)] = quotation
        return spoken
