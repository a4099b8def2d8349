"""Fill the page's template."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import ceil, sqrt
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from coref_ext.document import Cluster, Document, Span
from coref_ext.evaluation.error_types import ErrorType, find_mistakes
from coref_ext.evaluation.metrics import Tally, entity_numbers
from coref_ext.evaluation.pairing import Pair, clusters_of, document_name
from coref_ext.text.names import name_of, proper_names
from coref_ext.view.findings import Findings
from coref_ext.view.layout import Part, in_parts, lay_out, spaced, with_spacing

NAME_WORDS = 30  # a longer mention is named by its start
NOTE_CHARACTERS = 400
UNTYPED = "other"
STRIP_BARS, STRIP_HEIGHT = 50, 8  # the chart of where in the text an entity occurs


@dataclass
class MarkedMention:
    """What the page shows on one mention."""

    # Counted from 1, the most mentioned first; None for a mention that only the key has.
    entity: int | None
    notes: list[str] = field(default_factory=list)
    # The errors that begin here, and all those that concern it, by their place in the document's list.
    labels: list[str] = field(default_factory=list)
    mistakes: list[int] = field(default_factory=list)
    is_wrong: bool = False


def render_documents(documents: Iterable[Document], title: str = "Coreference") -> str:
    """A page that shows each document's entities."""
    return _render([section_of(each, document_name(each, index)) for index, each in enumerate(documents)], title)


def render_pairs(pairs: Iterable[Pair], title: str = "Coreference") -> str:
    """A page that shows each response's entities, and marks its errors."""
    return _render([_view_with_mistakes(pair) for pair in pairs], title)


def section_of(document: Document, name: str) -> dict[str, Any]:
    """What the `section` macro takes, for a page that shows a document among other things."""
    return _view(name, document, clusters_of(document))


def templates() -> Environment:
    """The Jinja environment of the page's templates."""
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.globals |= {"parts_of": _parts, "strip": (STRIP_BARS, STRIP_HEIGHT)}
    return environment


def _render(views: Sequence[dict[str, Any]], title: str) -> str:
    return templates().get_template("page.html").render(documents=views, title=title)


def _parts(view: dict[str, Any]) -> list[Part]:
    return in_parts(lay_out(view["document"], view["mentions"], view["quoted"]))


def _view(name: str, document: Document, clusters: list[Cluster], labelled: Document | None = None) -> dict[str, Any]:
    """`labelled` is where the clusters' names and types come from, if not from `document`."""
    labelled = labelled or document
    clusters = sorted((sorted(cluster) for cluster in clusters if cluster), key=lambda spans: (-len(spans), spans))
    findings, shown = Findings(labelled), with_spacing(document)
    as_written = spaced if labelled.source.raw is None else str
    entities = []
    for cluster in clusters:
        found = findings.entity(cluster)
        names = [*map(as_written, [found.name, *found.aliases])] if found else _names(shown, cluster)
        entities.append(
            {
                "name": names[0],
                "aliases": names[1:],
                "type": (found and found.type) or _annotated_type(labelled, cluster) or UNTYPED,
                "size": len(cluster),
                "first": cluster[0].first,
                "bars": _bars(cluster, len(document.words)),
            }
        )
    return {
        "name": name,
        "document": shown,
        "entities": entities,
        "quoted": findings.quotations(),
        "types": Counter(entity["type"] for entity in entities).most_common(),
        "mentions": {span: MarkedMention(index + 1) for span, index in entity_numbers(clusters).items()},
        "mistakes": None,
    }


def _names(document: Document, cluster: Cluster) -> list[str]:
    """A name and then its aliases, for a cluster that came with none."""
    if short := [span for span in cluster if span.last - span.first < NAME_WORDS]:
        return list(dict.fromkeys([name_of(document, short), *proper_names(document, short)]))
    return [" ".join(document.text_of(Span(cluster[0].first, cluster[0].first + NAME_WORDS - 1)).split()) + "…"]


def _annotated_type(document: Document, cluster: Cluster) -> str | None:
    """The type that a corpus gives to most of the mentions."""
    known = document.labels.annotations or {}
    types = Counter(known[span].type for span in cluster if span in known and known[span].type)
    return max(types, key=types.__getitem__, default=None)


def _bars(cluster: Cluster, words: int) -> list[tuple[int, int]]:
    """(place, height) for each stretch of the text that has a mention. Square roots keep a lone one visible."""
    counts = Counter(span.first * STRIP_BARS // words for span in cluster)
    most = max(counts.values())
    return [(place, ceil(STRIP_HEIGHT * sqrt(count / most))) for place, count in counts.items()]


def _view_with_mistakes(pair: Pair) -> dict[str, Any]:
    labelled = pair.answer or pair.document.with_labels(findings=None, annotations=None)  # those are the key's
    view = _view(pair.name, pair.document, pair.response, labelled)
    mentions: dict[Span, MarkedMention] = view["mentions"]
    mistakes = find_mistakes(pair)
    misplaced = {span for each in mistakes if each.type is ErrorType.SPAN_ERROR for span in (*each.spans, each.other)}
    for span in sorted((entity_numbers(pair.key).keys() ^ mentions.keys()) - misplaced):
        note = "Not in the key" if span in mentions else "Only in the key"
        mentions.setdefault(span, MarkedMention(None)).notes.append(note)
        mentions[span].is_wrong = True

    view["mistakes"] = []
    for index, mistake in enumerate(mistakes):
        label, description = mistake.type.label, mistake.describe(view["document"])
        if len(description) > NOTE_CHARACTERS:
            description = f"{description[: NOTE_CHARACTERS // 2]} … {description[-NOTE_CHARACTERS // 2 :]}"
        view["mistakes"].append({"label": label, "description": description})
        mentions[mistake.spans[0]].labels.append(label)
        for span in mistake.spans:
            mentions[span].notes.append(f"{label}: {description}")
            mentions[span].mistakes.append(index)
            mentions[span].is_wrong = True
        if mistake.other in mentions:
            mentions[mistake.other].mistakes.append(index)
    counts = Counter(mistake.type for mistake in mistakes)
    view["counts"] = {kind.label: counts[kind] for kind in ErrorType if counts[kind]}
    view["conll_f1"] = Tally.of(pair.key, pair.response).conll_f1
    return view
