"""Fill the page's template."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from coref_ext.document import Cluster, Document, Span
from coref_ext.evaluation.error_types import ErrorType, find_mistakes
from coref_ext.evaluation.metrics import Tally, entity_numbers
from coref_ext.evaluation.pairing import Pair, clusters_of, document_name
from coref_ext.integrations.html.layout import lay_out
from coref_ext.text.names import name_of


@dataclass
class Mention:
    # Counted from 1 in the order of the text; None for a mention that only the key has.
    entity: int | None
    notes: list[str] = field(default_factory=list)
    # The errors that begin here, and all those that concern it, by their place in the document's list.
    labels: list[str] = field(default_factory=list)
    mistakes: list[int] = field(default_factory=list)
    is_wrong: bool = False


def render_documents(documents: Iterable[Document], title: str = "Coreference") -> str:
    """A page that shows each document's entities."""
    views = [_view(document_name(each, index), each, clusters_of(each)) for index, each in enumerate(documents)]
    return _render(views, title)


def render_pairs(pairs: Iterable[Pair], title: str = "Coreference") -> str:
    """A page that shows each response's entities, and marks its errors."""
    return _render([_view_with_mistakes(pair) for pair in pairs], title)


def _render(views: Sequence[dict[str, Any]], title: str) -> str:
    environment = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return environment.get_template("page.html").render(documents=views, title=title, lay_out=lay_out)


def _view(name: str, document: Document, clusters: list[Cluster]) -> dict[str, Any]:
    clusters = sorted(sorted(cluster) for cluster in clusters if cluster)
    return {
        "name": name,
        "document": document,
        "entities": [{"name": name_of(document, cluster), "size": len(cluster)} for cluster in clusters],
        "mentions": {span: Mention(index + 1) for span, index in entity_numbers(clusters).items()},
        "mistakes": None,
    }


def _view_with_mistakes(pair: Pair) -> dict[str, Any]:
    view = _view(pair.name, pair.document, pair.response)
    mentions: dict[Span, Mention] = view["mentions"]
    mistakes = find_mistakes(pair)
    mended = {span for each in mistakes if each.type is ErrorType.SPAN_ERROR for span in (*each.spans, each.other)}
    for span in sorted((entity_numbers(pair.key).keys() ^ mentions.keys()) - mended):
        note = "Not in the key" if span in mentions else "Only in the key"
        mentions.setdefault(span, Mention(None)).notes.append(note)
        mentions[span].is_wrong = True

    view["mistakes"] = []
    for index, mistake in enumerate(mistakes):
        label, description = mistake.type.label, mistake.describe(pair.document)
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
