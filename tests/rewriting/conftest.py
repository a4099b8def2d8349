import re

import pytest

from coref_ext.document import Span
from coref_ext.entities.grouping import Grouping
from coref_ext.formats.json.lines import document_from_json
from coref_ext.resolution import Resolution
from coref_ext.text.tokenize import with_sentences
from tests.parses import parsed
from tests.text.conftest import marked as unparsed  # noqa: F401


@pytest.fixture(scope="session")
def marked(unparsed):  # noqa: F811
    def read(markup, tokens=False):
        document, clusters = unparsed(markup, tokens)
        return parsed(with_sentences(document)), clusters

    return read


@pytest.fixture(scope="session")
def resolution():
    """Reads "{1 Mara} said {1 she} won" as a result. `line` adds keys to the input, and the rest to the grouping."""

    def read(markup, line=None, **found):
        text, opened, places = "", [], {}
        for part in re.split(r"(\{\d+ |\})", markup):
            if re.fullmatch(r"\{\d+ ", part):
                opened.append((part, len(text)))
            elif part == "}":
                entity, start = opened.pop()
                places.setdefault(entity, []).append((start, len(text)))
            else:
                text += part
        document = parsed(document_from_json({"text": text, **(line or {})}))
        starts, ends = map(list, zip(*document.as_text.offsets, strict=True))
        clusters = [sorted(Span(starts.index(a), ends.index(b)) for a, b in places[key]) for key in sorted(places)]
        grouping = Grouping(clusters, [[1.0] * len(cluster) for cluster in clusters], **found)
        return Resolution(document, clusters, grouping.confidences, grouping=grouping)

    return read
