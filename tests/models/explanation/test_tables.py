import json
import re

import pytest
from lxml import html

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.models.explanation.building import explain
from tests.support import build_model, random_document, randomise


def explanation_of(system, document):
    return explain(randomise(build_model(system), scale=0.15), Passage(document), all_spans=True)


@pytest.mark.parametrize(
    ("system", "terms"),
    [
        ("lee2017", "s_a s P"),
        ("lee2018", "s_c (s_a) s_a' s P"),
        ("our-gnncr", "(s_c) (s_a) (s_a') mean s P k sibling next gain"),
    ],
)
def test_a_row_adds_up_as_the_legend_says_in_the_notebook_and_in_print(system, terms):
    explanation = explanation_of(system, random_document(40))
    page, printed = html.fromstring(explanation._repr_html_()), [line.split() for line in str(explanation).split("\n")]
    columns = ["s_m(i)", "s_m(j)", "priors", *terms.split()]
    assert page.xpath("//li/b/text()") == columns + ["edges"] * (system != "lee2017")
    for table, mention in zip(page.xpath("//table")[1:], explanation.mentions[1:], strict=True):
        header, *rows = ([cell.text_content() for cell in row] for row in table)
        assert header == ["", "candidate j", *columns]
        assert all(" ".join(row).split() in printed for row in rows)
        [chosen] = [row[1] for row in rows if row[0] == ">"]
        assert chosen.startswith(repr(mention.decoded.text)[:12] if mention.decoded else "no link")
        for row in rows[:-1]:
            cells = dict(zip(header, row, strict=True))
            added = [float(cells[name]) for name in columns[: columns.index("s")] if not name.startswith("(")]
            assert sum(added) == pytest.approx(float(cells["s"]), abs=0.03)


def test_the_users_text_stays_text():
    explanation = explanation_of("necr", Document([["<script>", "a&lt;b", "\x1b[2J", "\u202e", "</td>"]]))
    page = html.fromstring(explanation._repr_html_())
    assert not page.xpath("//script")
    assert "<script> a&lt;b" in page.text_content()
    assert not re.search("[\x1b\u202e]", str(explanation))
    assert json.loads(json.dumps(explanation.to_json(), allow_nan=False)) == explanation.to_json()


def test_a_notebook_shows_only_the_start_of_a_long_text(monkeypatch):
    monkeypatch.setattr("coref_ext.models.explanation.tables.NOTEBOOK_MENTIONS", 5)
    page = html.fromstring(explanation_of("necr", random_document(30))._repr_html_())
    assert len(page.xpath("//h4")) == 5
    assert "15 more mentions" in page.text_content()
