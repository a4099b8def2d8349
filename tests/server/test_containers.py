"""Word, PDF and mail as bodies, over real HTTP."""

import zlib

import pytest

from tests.containers.test_pdf import PICTURE, at, pdf
from tests.containers.test_word import members, package, paragraph, run

BEFORE, AFTER = "Mara said she won.", "Mara said Mara won."


def post(service, name, content, **query):
    return service.client.post("/resolve/file", content=content, params={"name": name, **query})


def test_each_comes_back_in_its_format(service):
    word = post(service, "a.docx", package(paragraph(run(BEFORE))), track_changes=True)
    assert b"<w:delText>she</w:delText>" in members(word.content)["word/document2.xml"]
    text = post(service, "a.pdf", pdf(at(50, 100, BEFORE)))
    assert (text.text, text.headers["content-disposition"].endswith("a.pdf.txt")) == (AFTER + "\n", True)
    mail = f"From: Al <a@example.com>\n\n{BEFORE}\n"
    assert post(service, "a.eml", mail.encode()).text == mail.replace(BEFORE, AFTER)


@pytest.mark.parametrize(("name", "cause"), [("a.pdf", "may be a scan"), ("a.docx", "not a Word file")])
def test_one_that_cannot_be_read_is_refused(service, name, cause):
    response = post(service, name, pdf(PICTURE))
    assert (response.status_code, cause in response.text) == (422, True)


def test_a_pdf_may_hold_no_more_text_than_a_body(service):
    page = "".join(at(50, 100 + line, "Mara won. " * 5) for line in range(0, 600, 12))
    packed = pdf(*[zlib.compress(page.encode()).hex()] * 25)
    response = post(service, "a.pdf", packed.replace(b"<</Length", b"<</Filter[/ASCIIHexDecode/FlateDecode]/Length"))
    assert (response.status_code, "limit of 50,000 characters" in response.text) == (422, True)
