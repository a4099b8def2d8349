"""What an explanation holds. Span i is the mention, j a candidate antecedent, and k a sibling, as in the papers."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from coref_ext.document import Span
from coref_ext.models.explanation import tables

BuilderChange = Literal["kept", "refused", "moved", "added"]


@dataclass(frozen=True)
class Place:
    """A span of the text. `span` has its first and last word, and `start` and `end` slice it out of the input."""

    text: str
    span: Span
    start: int
    end: int


@dataclass(frozen=True)
class SiblingTerms:
    """What a link is worth to the second-order decoder, when every other link stays as it was decoded.

    If "Hillary Clinton" already links to "Clinton", it is the `previous` sibling of a "he" that would link there too.
    """

    previous: Place | None  # k: the last span before i that links to j
    next: Place | None  # the first span after i that does
    term: float  # for i and `previous`, such as (1 - γ) · s_p(i, j, k). It is 0 without one.
    next_change: float  # how the term of `next` changes when i becomes its sibling
    gain: float  # γ · (score - link threshold) + term + next_change. No link has a gain of 0.


@dataclass(frozen=True)
class Candidate:
    """A candidate antecedent, and the terms of s(i, j) other than the mention's own s_m. A model may lack some."""

    place: Place
    s_m: float
    priors: float | None
    s_c: float | None
    s_a: list[float]  # before refinement, and after each round of it
    score: float  # s(i, j). It has the last s_a, or their mean if the model averages its passes.
    probability: float
    selection: float | None  # s_c, in a model where it only chooses the candidates and is no term of the score
    siblings: SiblingTerms | None  # None under a greedy decoder, and for a link outside the decoder's margin


@dataclass(frozen=True)
class Edge:
    """A span's share in the message that refines a mention. The mention itself stands for the dummy antecedent."""

    place: Place
    weight: float


@dataclass(frozen=True)
class BuilderJoin:
    """A join that the entity builder made, other than the decoder's link."""

    place: Place | None  # None: a name from outside the text
    rule: str | None  # None: it took another of the model's candidates


@dataclass(frozen=True)
class ExplainedMention:
    """One span's way from its candidates to its entity. One that only a rule found has no `s_m`."""

    place: Place
    context: tuple[str, str]  # the words just before and after it
    entity: int | None  # an index into the explanation's `entities`
    s_m: float | None = None
    candidates: list[Candidate] = field(default_factory=list)  # the best first
    no_link_probability: float | None = None  # the dummy antecedent's
    edges: list[list[Edge]] = field(default_factory=list)  # the strongest, in each round of refinement
    # Its antecedent at each stage, or None for no link.
    unrefined: Place | None = None  # the best by the scores before refinement
    first_order: Place | None = None  # the best by the final scores
    decoded: Place | None = None  # the decoder's
    builder: BuilderChange | None = None  # None: it had no link, and got none
    joins: list[BuilderJoin] = field(default_factory=list)


@dataclass(frozen=True)
class Settings:
    """The model's settings that the figures depend on."""

    link_threshold: float
    temperature: float
    average_passes: bool
    gamma: float | None  # None: the decoder does not look at siblings


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why each mention of a document got its link. It prints as a table, and shows as one in a notebook."""

    id: str | None
    settings: Settings
    entities: list[str]  # their names
    mentions: list[ExplainedMention]
    spans_left_out: int  # the kept spans that are not among `mentions`

    def to_json(self) -> dict[str, Any]:
        """The line that `coref-ext explain --json` writes. Its keys are the fields' names."""
        return asdict(self, dict_factory=lambda items: {key: _as_json(value) for key, value in items})

    def __repr__(self) -> str:
        return tables.as_text(self)

    def _repr_html_(self) -> str:
        return tables.as_html(self)


def _as_json(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value
