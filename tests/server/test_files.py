"""Files as bodies, over real HTTP."""

import io
import json
import re
from email.message import EmailMessage

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coref_ext.containers.opening import open_file
from coref_ext.document import Span
from coref_ext.resolution import Resolution
from coref_ext.server.form import render_result
from tests.containers.test_pdf import PICTURE, at, pdf

TABLE = b"id;body\r\n007;Mara said she won.\r\n008;\r\n009;Ann said she lost.\r\n"


def post(service, path, content, **query):
    return service.client.post(path, content=content, params=query)


def test_a_text_comes_back_in_its_encoding_and_under_its_name(service):
    text = "Zoë said **she** won.\r\n"
    response = post(service, "/resolve/file", text.encode("cp1252"), name="a/Zoë.md", encoding="cp1252")
    assert response.content == text.replace("she", "Zoë").encode("cp1252")
    assert response.headers["content-type"] == "text/markdown"
    assert response.headers["content-disposition"] == "attachment; filename*=UTF-8''Zo%C3%AB.md"
    assert post(service, "/resolve/file", text.encode(), min_confidence=1).content == text.encode()


def test_a_table_lists_its_columns_until_one_is_chosen(service):
    response = post(service, "/resolve/file", TABLE, name="a.csv")
    assert (response.status_code, response.json()["columns"]) == (422, ["id", "body"])
    content = post(service, "/resolve/file", TABLE, name="a.csv", column="body").content
    assert content == TABLE.replace(b"she won", b"Mara won").replace(b"she lost", b"Ann lost")


def test_the_page_shows_and_saves_what_resolve_writes_where_a_name_would_open_a_formula(service):
    table = b"body\nThey are late. Ann said she left. @acme wrote.\n"
    file = open_file(table, "a.csv", column="body")
    (document,) = file.documents()
    result = Resolution(document, [[Span(0, 0), Span(9, 9)], [Span(4, 4), Span(6, 6)]], [[1.0] * 2] * 2)
    assert [edit.text for edit in result.edits()] == ["@acme", "is", "Ann"]
    marks = re.findall(r'data-start="(\d+)" data-end="(\d+)".*?>(.*?)<', render_result([result], file).decode())
    assert marks == [("24", "27", "Ann")]
    for kept in marks, [(0, 4, "@acme"), *marks]:
        saved = post(service, "/view/save", json.dumps([kept]).encode() + b"\n" + table, name="a.csv", column="body")
        assert saved.content == b"".join(file.write([result.edits()])) == table.replace(b"she", b"Ann")


def test_a_mails_plain_and_html_parts_are_taken_back_together(service):
    mail = EmailMessage()
    mail["From"] = "tom@example.org"
    mail.set_content("Mara said she won. Then she left.")
    mail.add_alternative("<p>Mara said <b>she</b> won. Then she left.</p>", subtype="html")
    groups = re.findall('data-group="(.*?)"', post(service, "/view/file", bytes(mail), name="a.eml").text)
    assert groups[:2] == groups[2:]
    assert len(set(groups)) == 2


@pytest.mark.filterwarnings("ignore:.*no text on page")
def test_the_page_says_what_was_not_read(service):
    html = post(service, "/view/file", pdf(at(50, 100, "Mara said she won."), PICTURE), name="a.pdf").text
    assert "There is no text on page 2." in html
    assert 'data-name="a.pdf.txt"' in html


def packed(text):
    pq.write_table(pa.table({"body": [text]}), file := io.BytesIO(), compression="zstd")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "query", "status", "cause"),
    [
        (b"a " * 25_001, {}, 413, "limit of 50,000 bytes"),
        (packed("a" * 50_001), {"name": "a.parquet", "column": "body"}, 413, "limit of 50,000 bytes"),
        (b"body\n" + b"Hello\n" * 11, {"name": "a.csv", "column": "body"}, 413, "limit of 10 rows"),
        (b"body\nHello\n" + b"a " * 5001, {"name": "a.csv", "column": "body"}, 422, "row 2: the document has too many"),
        (b"Hello", {"name": "a.parquet", "column": "body"}, 422, "not a Parquet file"),
        (b"Hello", {"colum": "body"}, 422, "did you mean 'column'"),
        (b"Hello", {"singletons": True}, 422, "singletons needs a model"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_gets_its_cause_and_never_reaches_the_model(service, content, query, status, cause):
    before = len(service.model.batches)
    response = post(service, "/resolve/file", content, **query)
    assert (response.status_code, len(service.model.batches)) == (status, before)
    assert cause in response.json()["error"]


def test_a_file_at_the_limit_can_still_be_saved_with_its_edits(service):
    text = b"she " * 12_500
    assert post(service, "/view/save", b'[[[0, 3, "Mara"]]]\n' + text).content == b"Mara" + text[3:]
    assert post(service, "/view/save", b"[[]]\n" + text + b"!").status_code == 413


@pytest.mark.parametrize("edits", [b"", b"[]", b"[[], []]", b'[[[0, 9, "a"]]]', b'[[[2, 3, "a"], [0, 1, "b"]]]'])
def test_edits_that_do_not_fit_are_refused(service, edits):
    response = post(service, "/view/save", edits + b"\nHello")
    assert (response.status_code, response.json()["error"].endswith("again.")) == (422, True)
