"""What the page says, in place of the API's words."""

import re

import pytest

from coref_ext.document import Span
from coref_ext.errors import MissingExtraError, needs_extra
from coref_ext.markup.reading import FORMATS, read_text
from coref_ext.resolution import Resolution
from coref_ext.rewriting.options import OPTION_NAMES
from coref_ext.server.form import render_result
from coref_ext.server.settings import Settings
from coref_ext.server.wording import OPTIONS, TEXT_FORMATS, for_the_page


def test_every_option_and_format_has_its_words():
    assert (set(OPTIONS), set(TEXT_FORMATS)) == (set(OPTION_NAMES), set(FORMATS))
    assert [TEXT_FORMATS[name] for name in ("text", "markdown", "transcript", "webvtt")] == [
        ("Plain text", ".txt"),
        ("Markdown", ".md"),
        ("Chat or transcript", ".txt"),
        ("Subtitles", ".vtt"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"a " * 20_000, "The document has over 5,000 words, and the limit is 5,000. Split it"),
        ("a.txt", b"a " * 30_000, "This is larger than the limit of 50 kB. Split it"),
        ("a.odt", b"Hello", "This service does not know this kind of file. If it is text, choose"),
        ("a.txt", b"\xef\xbb\xbfZo\xeb", "Line 1: byte 6 is not valid UTF-8. If it is text, save it as UTF-8"),
        ("a.csv", b"id,body\n1,Hello\n", "This is a table. Choose the column"),
        ("a.txt", b"BOOM", "Something went wrong on the server. Try again"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_says_what_to_do_on_the_page(service, name, content, message):
    error = service.client.post("/view/file", content=content, params={"name": name}).json()["error"]
    assert error.startswith(message)
    assert not re.search(r"--|[{}_`]", error)


def test_a_missing_library_is_for_whoever_runs_the_service():
    with pytest.raises(MissingExtraError) as raised, needs_extra("files"):
        raise ModuleNotFoundError(name="docx")
    assert "ask whoever runs this service" in for_the_page(422, str(raised.value), Settings())


def test_a_name_and_its_verbs_are_one_replacement():
    document = read_text("The firm grew. They are rich, and they have debts.")
    result = Resolution(document, [[Span(0, 1), Span(4, 4), Span(9, 9)]], [[1.0] * 3])
    html = render_result([result]).decode()
    marks = re.findall(r'data-group="(.*?)".*?>(.*?)<', html)
    assert [text for _, text in marks] == ["The firm", "is", "the firm", "has"]
    assert marks[0][0] == marks[1][0] != marks[2][0] == marks[3][0]
    assert "2 replacements" in html
